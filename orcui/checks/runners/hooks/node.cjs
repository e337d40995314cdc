// Node loads this at its start. If the program is Jest or Vitest, it asks for a JSON report beside the usual output.
const fs = require("fs");
const path = require("path");

const folder = process.env.ORCUI_REPORTS;
const runner = (/(?:^|\/)(jest|vitest)(?:\.m?js)?$/.exec(process.argv[1] || "") || [])[1];

function vitestSettings(args) {
  const named = args.map((arg) => arg.replace(/^--config=/, "")).filter((arg) => /\.config\.\w+$/.test(arg));
  const usual = fs.readdirSync(".").filter((name) => /^vite(st)?\.(config|workspace)\./.test(name));
  return [...named, ...usual].filter(fs.existsSync).map((name) => fs.readFileSync(name, "utf8")).join("\n");
}

function reportOptions(args, file) {
  const has = (pattern) => args.some((arg) => pattern.test(arg));
  if (runner === "jest") {
    return has(/^--(json|output-?file)/i) ? [] : ["--json", `--outputFile=${file}`];
  }
  const own = has(/^--reporter/);
  // A reporter on the command line replaces those in the settings, which may write a file that the user wants.
  if (has(/^--outputFile(=|$|\.json)|^(--reporter=)?json$/) || (!own && /junit|outputFile/.test(vitestSettings(args)))) {
    return [];
  }
  return [...(own ? [] : ["--reporter=default"]), "--reporter=json", `--outputFile.json=${file}`];
}

if (folder && runner && require("worker_threads").isMainThread) {
  // Hidden from workers, and from any program that a test starts.
  delete process.env.ORCUI_REPORTS;
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS || "").replace(/--require "[^"]*\/hooks\/node\.cjs" ?/, "");
  const args = process.argv.slice(2);
  if (!args.some((arg) => /^(--(version|help|listTests|showConfig|clearCache)|list|bench|init)$/.test(arg))) {
    const file = path.join(folder, `${runner}-${Date.now()}-${process.pid}.json`);
    fs.writeFileSync(file, "");
    if (runner === "vitest" && /\bbail\s*:\s*(?!0\b)\S/.test(vitestSettings(args))) {
      fs.writeFileSync(path.join(folder, "bail"), "");
    }
    const end = process.argv.indexOf("--");
    process.argv.splice(end < 0 ? process.argv.length : end, 0, ...reportOptions(args, file));
  }
}
