import os
import subprocess

from flask import Blueprint, request

admin = Blueprint("admin", __name__)


@admin.post("/ping")
def ping():
    return str(os.system("ping -c 1 " + request.form["host"]))


@admin.post("/archive")
def archive():
    command = "tar -czf backup.tgz " + request.form["folder"]
    return str(subprocess.call(command, shell=True))


@admin.post("/sync")
def sync():
    return str(os.system("sync"))
