# ruleid: shell
os.system(command)

# ruleid: shell
os.system("ls " + folder)

# ok: shell
os.system("ls")

# ok: shell
subprocess.call(["ls", folder])
