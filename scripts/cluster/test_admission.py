"""What the real API server makes of our Jobs, and what sastmark says when it can't run them."""

import gzip
import json
from urllib.parse import parse_qs, urlparse

from control import CORE, JOBS
from rig import API_KEY, Case, Project
from servers import wait_until


class Admission(Case):
    def test_jobs_pass_the_restricted_profile_and_hold_no_credential(self) -> None:
        self.project = Project(self.rig, targets=1)
        self.project.configure(name_prefix="ousast-engine-", cpu=0.5, memory="1g", **{"labels.team": "appsec"})
        sent: list[bytes] = []
        self.before(lambda _pod, _: sent.extend(self.store.get(f"sastmark/{name}") for name in self.store.names()))
        earlier = len(self.control.calls())
        self.dispatch()
        created = [call["requestObject"] for call in self.control.calls()[earlier:] if call["verb"] == "create"]
        jobs = [it for it in created if it["kind"] != "SelfSubjectAccessReview"]
        self.assertEqual([job["kind"] for job in jobs], ["Job"] * 2)

        secrets = [self.store.secret, self.control.dispatcher_token, API_KEY]
        files = [it for it in (self.project.folder / "sastmark.out").rglob("*") if it.is_file()]
        files += [it for pod in self.pods() for it in pod.volumes.rglob("*") if it.is_file()]
        self.assertIn("scan.sh", [file.name for file in files])
        contents = [file.read_bytes() for file in files] + [unzipped(it) for it in sent]
        self.assertFalse([content for content in contents if b"X-Amz" in content])
        contents.append(json.dumps([created, [pod.spec for pod in self.pods()]]).encode())
        self.assertFalse([secret for secret in secrets for content in contents if secret.encode() in content])

        for job, pod in zip(jobs, self.pods(), strict=True):
            self.assertRegex(job["metadata"]["name"], "^ousast-engine-.{,35}$")
            self.assertEqual(job["spec"]["template"]["metadata"]["labels"]["team"], "appsec")
            self.assertEqual([list(volume) for volume in pod.spec["volumes"]], [["name", "emptyDir"]] * 5)
            fetch, scan, upload = pod.containers()
            self.assertEqual(scan["resources"]["limits"], {"cpu": "500m", "memory": "1073741824"})
            self.assertNotIn("env", scan)
            for link in [fetch["env"][0]["value"], upload["env"][0]["value"]]:
                lifetime = int(parse_qs(urlparse(link).query)["X-Amz-Expires"][0])
                self.assertGreater(lifetime, job["spec"]["activeDeadlineSeconds"])

        # The namespace really enforces the profile.
        spec = {**self.pods()[0].spec, "securityContext": {}}
        status, answer = self.control.ask("POST", f"{CORE}/pods?dryRun=All", {"metadata": {"name": "a"}, "spec": spec})
        self.assertEqual((status, 'violates PodSecurity "restricted' in answer["message"]), (403, True))

    def test_doctor_tries_the_cluster_the_permissions_the_store_and_a_job(self) -> None:
        def states(status: int) -> dict[str, str]:
            checks = self.project.run("doctor", "--lane=kubernetes", "--scanner=quick", status=status)["checks"]
            return {check["name"]: f"{check['state']}: {check['detail']}" for check in checks}

        good = states(0)
        self.assertRegex(good["cluster"], r"^ok: Kubernetes v1\.\d+.* with 1 worker node")
        self.assertRegex(good["permissions"] + good["store"], "^ok: .*ok: wrote, read")
        self.assertRegex(good["scanner quick"], "^ok: .*flags its canary in the kubernetes lane")
        self.project.configure(namespace="default")
        self.project.environment["AWS_SECRET_ACCESS_KEY"] = "wrong"
        bad = states(1)
        self.assertIn("failed: in the namespace `default` you may not create jobs", bad["permissions"])
        self.assertIn("failed: the store answered 403", bad["store"])
        self.assert_nothing_is_left()


class Refusals(Case):
    def assert_refused(self, cause: str, **keys: object) -> None:
        self.project.configure(patience="1s", **keys)
        self.dispatch(status=2)
        self.assertIn(cause, self.project.said().split("error: ", 1)[1])
        self.assert_nothing_is_left()

    def quota(self, resource: str, amount: str) -> None:
        path = f"{CORE}/resourcequotas"
        self.control.must("POST", path, {"metadata": {"name": "tight"}, "spec": {"hard": {resource: amount}}})
        self.addCleanup(self.control.must, "DELETE", f"{path}/tight")
        wait_until("the quota is in force", lambda: self.control.must("GET", f"{path}/tight")["status"].get("used"))

    def test_an_image_that_cannot_be_pulled(self) -> None:
        image = "absent@sha256:" + "0" * 64
        self.assert_refused(f"the image {image} can't be pulled", image=image)

    def test_a_pod_that_cannot_be_scheduled(self) -> None:
        self.assert_refused("can't be scheduled: 0/1 nodes are available: 1 Insufficient cpu", cpu=5000)

    def test_a_quota_on_pods(self) -> None:
        self.quota("limits.memory", "1Gi")
        self.assert_refused("a Pod can't be created: exceeded quota: tight")

    def test_a_quota_on_jobs(self) -> None:
        self.quota("count/jobs.batch", "0")
        self.assert_refused("a Job can't be created: exceeded quota: tight")

    def test_a_missing_permission(self) -> None:
        self.assert_refused("in the namespace `default` you may not create jobs, list jobs", namespace="default")

    def test_a_variable_that_may_be_a_credential(self) -> None:
        self.project.write("mine.toml", "command = ['sh', 'scan.sh', '{report}']\npass_env = ['OPENAI_API_KEY']")
        self.assert_refused("the value of OPENAI_API_KEY may be a credential")

    def test_a_scanner_that_the_image_lacks(self) -> None:
        self.project.write("mine.toml", "command = ['python3', '{report}']")
        self.assert_refused("the program `python3` is not on PATH")

    def test_a_scanner_that_calls_a_model_stays_here(self) -> None:
        model = "[model]\nbase_url = 'http://127.0.0.1:1/v1'\nusd_per_million = { input = 1, output = 1 }"
        self.project.write("llm.toml", f"command = ['sh', 'scan.sh', '{{report}}']\n{model}\nbudget_usd.total = 1")
        plan = self.dispatch("--dry-run", "--scanner=mine.toml", "--scanner=llm.toml")
        self.assertEqual([scanner["lane"] == "kubernetes" for scanner in plan["scanners"]], [True, False])
        self.assertEqual(self.control.names(JOBS), [])


def unzipped(content: bytes) -> bytes:
    """An input bundle, or what follows a result bundle's first line."""
    return gzip.decompress(content[content.index(b"\x1f\x8b") :])
