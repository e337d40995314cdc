"""Text with the shape of a secret, made here so that no file of ours holds one."""

import base64
import hashlib


def noise(length):
    text = base64.b64encode(hashlib.shake_256(b"noise").digest(length * 2)).decode()
    return "".join(filter(str.isalnum, text))[:length]


HEADING = "-----BEGIN RSA PRIVATE KEY-----"
KEY = f"{HEADING}\n{noise(64)}\n{noise(128)[64:]}\n-----END RSA PRIVATE KEY-----\n"
TOKEN = f"ghp_{noise(36)}"
