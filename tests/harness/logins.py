"""Writes files of users, and makes certificates."""

import base64
import hashlib
import os
import subprocess
from pathlib import Path


def hashed(password: str, cost: int = 16) -> str:
    """The element for a password, made without Stoa. By default it is far quicker to check than a real one."""
    salt = os.urandom(16)
    digest = hashlib.scrypt(password.encode(), salt=salt, n=cost, r=8, p=1, dklen=32, maxmem=1 << 28)
    return f"<password_scrypt>scrypt:{cost}:8:1:{salt.hex()}:{digest.hex()}</password_scrypt>"


def basic(user: str, password: str) -> dict[str, str]:
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def write_xml(path: Path, body: str) -> Path:
    """In one step, so that no server reads half of it."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_text(f"<stoa>{body}</stoa>")
    draft.replace(path)
    return path


def users_xml(**users: str) -> str:
    return "<users>" + "".join(f"<{name}>{body}</{name}>" for name, body in users.items()) + "</users>"


def config_with_users(folder: Path, **users: str) -> Path:
    """Writes users.xml, and returns an empty configuration beside it."""
    write_xml(folder / "users.xml", users_xml(**users))
    return write_xml(folder / "config.xml", "")


def make_certificate(folder: Path, name: str = "server", hosts: str = "IP:127.0.0.1") -> tuple[Path, Path]:
    """A certificate that signs itself, and its key."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    command += ["-subj", f"/CN={name}", "-addext", f"subjectAltName={hosts}", "-out", str(certificate)]
    subprocess.run([*command, "-keyout", str(key)], check=True, capture_output=True)
    return certificate, key
