"""The kubernetes lane gives the verdicts of the local lane."""

import hashlib
import io
import json
import os
import tarfile
from pathlib import Path

from node import Pod
from rig import SCANNER, Case, Project
from servers import Server, free_port, listens, run


class Verdicts(Case):
    def test_a_suite_of_several_targets_and_scanners(self) -> None:
        self.project = Project(self.rig, targets=3)
        scanners = ["--scanner=mine.toml", "--scanner=quick"]
        result = self.dispatch(*scanners)
        counts = result["scanners"][0]["counts"]
        self.assertEqual([counts[name] for name in ["tp", "fp", "fn", "tn"]], [3, 1, 3, 2])
        self.assertEqual(self.lanes(), ["kubernetes"] * 6)
        for record in self.project.records().values():
            self.assertEqual(record["execution"]["image"], self.rig.image)
            self.assertIs(record["dispatched"]["network_isolated"], False)
        self.assert_says("2 tasks at a time")
        self.assert_sound(result, *scanners)


class Repositories(Case):
    def repository(self, file: str = "app.py") -> list[str]:
        """Makes `served/app`, whose second commit brings in a flaw, and gives its commits."""
        folder, commits = self.project.folder / "served/app", []
        folder.mkdir(parents=True)
        git: list[str | Path] = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.test"]
        run(*git, "init", "--quiet")
        for line in ["print(name)", "os.system(name)"]:
            self.project.write(f"served/app/{file}", f"import os\ndef show(name):\n    {line}")
            run(*git, "add", ".")
            run(*git, "commit", "--quiet", "--no-gpg-sign", "--message=change")
            commits.append(run(*git, "rev-parse", "HEAD"))
        return commits

    def serve(self) -> str:
        port, daemon = free_port(), Path(run("git", "--exec-path")) / "git-daemon"
        flags = ["--listen=127.0.0.1", f"--port={port}", "--export-all", f"--base-path={self.project.folder}/served"]
        server = Server(self.project.folder, "git", daemon, *flags)
        self.addCleanup(server.kill)
        server.wait_until(lambda: listens(port))
        self.server = server
        return f"git://127.0.0.1:{port}/app"

    def assert_blind(self, *secrets: str) -> None:
        """Nothing that the scanner's container is given or can read names the code's origin, or is a link."""
        for pod in self.pods():
            container = pod.containers()[1]
            seen = repr(container).encode()
            for mount in container["volumeMounts"]:
                for path in (pod.volumes / mount["name"]).rglob("*"):
                    seen += os.fsencode(path.name) + (path.read_bytes() if path.is_file() else b"")
            self.assertIn(b"assignment.json", seen)
            for secret in [*secrets, "X-Amz", "127.0.0.1"]:
                self.assertNotIn(secret.encode(), seen)

    def keep_input_bundles(self) -> list[list[str]]:
        """The names in each input bundle from now on."""
        bundles = []

        def look(pod: Pod, container: str) -> None:
            if container == "fetch":
                with tarfile.open(fileobj=io.BytesIO(self.store.get(f"sastmark/{pod.job}.parcel"))) as archive:
                    bundles.append(archive.getnames())

        self.before(look)
        return bundles

    def test_a_public_repository_is_fetched_by_the_pod_and_a_private_one_is_sent(self) -> None:
        commit, url = self.repository()[1], self.serve()
        self.project.write("key.csv", "file,line,cwe,vulnerable\napp.py,3,78,true")
        for origin, is_public in [(url, True), (str(self.project.folder / "served/app"), False)]:
            suite = f"key = 'key.csv'\nscanners = ['mine.toml']\nsource = {{ git = '{origin}', commit = '{commit}' }}"
            self.project.write("sastmark.toml", suite)
            self.project.write("stderr", "")
            bundles = self.keep_input_bundles()
            result = self.dispatch()
            self.assertEqual(result["scanners"][0]["counts"]["tp"], 1)
            self.assertEqual("code/app.py" in bundles[-1], not is_public, bundles)
            self.assert_sound(result)
        self.assert_blind(commit, url, "served")

    def test_code_that_a_pod_cannot_fetch_is_sent_instead(self) -> None:
        commit, url = self.repository()[1], self.serve()
        self.project.write("key.csv", "file,line,cwe,vulnerable\napp.py,3,78,true")
        suite = f"key = 'key.csv'\nscanners = ['mine.toml']\nsource = {{ git = '{url}', commit = '{commit}' }}"
        self.project.write("sastmark.toml", suite)
        self.before(lambda _pod, _container: self.server.kill() if len(self.pods()) > 1 else None)
        result = self.dispatch()
        self.assert_says("attempt 1 of 2 died: its `fetch` container ended with status 2: error: cannot fetch")
        self.assertEqual(self.lanes(), ["kubernetes"])
        self.assert_sound(result)

    def test_a_hook_gets_the_same_two_synthetic_commits(self) -> None:
        (base, head), url = self.repository(), self.serve()
        row = f"[[repository]]\nid = 'r-1'\nslice = 1\nurl = '{url}'\nrepository = 'someone/app'"
        self.project.write("pool-p1.toml", f"pool = 'p1'\n{row}\n{change(base, head, 'app.py')}")
        command = "command = ['sh', 'scan.sh', '{report}', '{rules}', '{base}', '{head}']"
        self.project.write("mine.toml", f"{command}\nrules = 'rules'\nlanguages = ['python']")
        self.project.write("scan.sh", f'git log --format=%H; git diff "$3" "$4" | grep "^-.*print" || exit 1{SCANNER}')
        arguments = ["pool-p1.toml", "--scanner=mine.toml"]
        result = self.dispatch(*arguments)
        self.assertEqual((result["scanners"][0]["counts"]["caught"], self.lanes()), (1, ["kubernetes"]))
        self.assert_sound(result, *arguments)
        (there,), (here,) = self.project.records().values(), self.project.records("local.out").values()
        self.assertRegex(there["execution"]["stdout"], "^([0-9a-f]{40}\\n){2}-    print")
        self.assertEqual(there["execution"]["stdout"], here["execution"]["stdout"])
        self.assert_blind(base, head, url)

    def test_a_private_repository_is_sent_and_stays_unnamed(self) -> None:
        (base, head), url = self.repository("larkspur.py"), self.serve()
        digest = hashlib.sha256(json.dumps({"commits": [[base, head]], "url": url}, separators=(",", ":")).encode())
        pointer = "pool = 'p1'\n[[repository]]\nid = 'r-1'\nslice = 1\nprivate = true"
        self.project.write("pool-p1.toml", f"{pointer}\nsha256 = '{digest.hexdigest()}'")
        row = f"url = '{url}'\nrepository = 'someone/larkspur'"
        self.project.write("private/pool-p1.toml", f"{pointer}\n{row}\n{change(base, head, 'larkspur.py')}")
        command = "command = ['sh', 'scan.sh', '{report}', '{rules}', '{head}']"
        self.project.write("mine.toml", f"{command}\nrules = 'rules'\nlanguages = ['python']")
        arguments, bundles = ["pool-p1.toml", "--scanner=mine.toml"], self.keep_input_bundles()
        result = self.dispatch(*arguments)
        self.assertLessEqual({"base/larkspur.py", "code/larkspur.py"}, set(bundles[-1]))
        (record,) = self.project.records().values()
        self.assertEqual((result["scanners"][0]["counts"]["caught"], record["facts"]["files_offered"]), (1, 1))
        kept = [path for path in (self.project.folder / "sastmark.out").rglob("*") if path.is_file()]
        self.assertEqual([path for path in kept if b"larkspur" in path.read_bytes()], [])
        self.assert_sound(result, *arguments)


def change(base: str, head: str, path: str) -> str:
    keys = f"kind = 'vulnerability'\nbase = '{base}'\nhead = '{head}'\nfamily = 'injection'\npath = '{path}'"
    return f"[[repository.changes]]\n{keys}\nfiles = [{{ path = '{path}', head_lines = [[3, 3]] }}]"
