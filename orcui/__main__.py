from orcui.cli.main import main

main()
