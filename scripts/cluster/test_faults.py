"""Whatever breaks, every scan is recorded exactly once."""

import json
import signal
import threading

from control import CORE, JOBS
from node import Pod
from rig import Case, Project
from servers import PATIENCE, wait_until


class Faults(Case):
    def evict(self, attempts: int) -> None:
        """Evicts the Pods of the first scan's first attempts while they scan."""

        def hook(pod: Pod, container: str) -> None:
            is_victim = len(self.pods()) > 1 and pod.job[:-1] == self.pods()[1].job[:-1]
            if container == "scan" and is_victim and int(pod.job[-1]) <= attempts:
                eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.name}}
                self.control.must("POST", f"{CORE}/pods/{pod.name}/eviction", eviction)
                pod.deleted.wait(PATIENCE)

        self.before(hook)

    def hold(self, stage: str, first: int = 1) -> tuple[list[Pod], threading.Event]:
        """Keeps Pods from the `first` on at a stage, until the event is set or they are taken off the list."""
        held: list[Pod] = []
        release = threading.Event()

        def hook(pod: Pod, container: str) -> None:
            if container == stage and pod in self.pods()[first:] and not release.is_set():
                held.append(pod)
                wait_until("the Pod is let go", lambda: release.is_set() or pod.deleted.is_set() or pod not in held)

        self.before(hook)
        self.addCleanup(release.set)
        return held, release

    def deaths(self) -> list[int]:
        return sorted(len(record["dispatched"]["deaths"]) for record in self.project.records().values())

    def test_a_pod_that_is_killed_once_is_retried(self) -> None:
        self.evict(1)
        result = self.dispatch()
        self.assertEqual((self.lanes(), self.deaths(), len(self.pods())), (["kubernetes"] * 2, [0, 1], 4))
        self.assert_says("attempt 1 of 2 died: its Pod was disrupted: EvictionByEvictionAPI")
        self.assert_sound(result)

    def test_a_pod_that_is_killed_twice_falls_back(self) -> None:
        self.project.configure(fallback="local")
        self.evict(2)
        result = self.dispatch()
        self.assertEqual((sorted(self.lanes()), self.deaths(), len(self.pods())), (["kubernetes", "local"], [0, 2], 4))
        self.assert_sound(result)

    def test_a_scan_that_runs_out_of_memory_with_no_fallback_fails(self) -> None:
        self.project = Project(self.rig, targets=1)
        self.project.configure(memory="96m", fallback="none")
        self.project.write("scan.sh", "exec dd if=/dev/zero of=/dev/null bs=400M count=1")
        scan = self.dispatch(status=3)["scanners"][0]["scans"][0]
        self.assertIn("died twice in the kubernetes lane (its `scan` container ran out of memory)", scan["reason"])
        self.assert_nothing_is_left()

    def test_the_api_server_restarts(self) -> None:
        held, release = self.hold("scan")
        run = self.start("--jobs=1")
        wait_until("a scan is under way", lambda: held)
        self.control.api.kill()
        try:
            release.set()
            wait_until("the dispatcher has noticed", lambda: "trying again" in self.project.said())
        finally:
            self.control.api.start()
            self.control.wait()
        result = self.project.finish(run)
        self.assertEqual((self.lanes(), self.deaths(), len(self.pods())), (["kubernetes"] * 2, [0, 0], 3))
        self.assert_sound(result)

    def test_the_store_is_briefly_down(self) -> None:
        """One Pod meets the outage as it uploads, and the dispatcher as it looks for the record of another."""
        held, release = self.hold("upload")
        run = self.start()
        wait_until("two scans are about to upload", lambda: len(held) == 2)
        self.store.gateway.kill()
        try:
            release.set()
            self.control.must("DELETE", f"{CORE}/pods/{held[1].name}")
            wait_until("the dispatcher has noticed", lambda: "the store can't be reached" in self.project.said())
        finally:
            self.store.gateway.start()
            self.store.wait()
        result = self.project.finish(run)
        self.assertEqual(self.lanes(), ["kubernetes"] * 2)
        self.assertIn(held[0].job, [record["dispatched"]["task"] for record in self.project.records().values()])
        self.assert_sound(result)

    def test_a_killed_dispatcher_adopts_its_jobs(self) -> None:
        """One scan is stored before the kill, one ends while no dispatcher runs, and one is still running after."""
        self.project = Project(self.rig, targets=3)
        held, release = self.hold("scan", first=2)
        run = self.start()
        wait_until("one scan is stored, and two are under way", lambda: len(held) == 2)
        run.kill()
        run.wait()
        finished, running = held.pop(), held[0]
        wait_until("a result bundle is in the store", lambda: f"{finished.job}.receipt" in self.store.names())
        self.control.must("DELETE", f"{JOBS}/{finished.job}?propagationPolicy=Background")
        self.before(lambda _pod, _container: None)
        run = self.start("--resume")
        wait_until("the dispatcher has resumed", lambda: "resuming: 1 of 3" in self.project.said())
        release.set()
        result = self.project.finish(run)
        self.assert_says("adopting 2 tasks")
        tasks = [record["dispatched"]["task"] for record in self.project.records().values()]
        self.assertEqual(sorted(tasks), sorted(pod.job for pod in self.pods()[1:4]))
        self.assertEqual(len(self.pods()), 5, "three scans, and a probe by each dispatcher")
        self.assertIn(running.job, tasks)
        self.assert_sound(result)

    def test_the_record_of_another_task_is_refused_and_the_scan_made_again(self) -> None:
        self.project = Project(self.rig, targets=1)

        def swap(pod: Pod, container: str) -> None:
            if container == "upload" and pod in self.pods()[1:2]:
                (pod.volumes / "out/content").write_bytes((self.pods()[0].volumes / "out/content").read_bytes())

        self.before(swap)
        result = self.dispatch()
        self.assert_says("its record was refused: it is the record of another scan")
        self.assertEqual(self.deaths(), [1])
        self.assert_sound(result)

    def test_an_interrupted_run_removes_its_own_jobs_and_objects_and_no_others(self) -> None:
        """The suite is frozen, so the run also has to agree with the freeze on the scanner's version."""
        self.project.write("mine.toml", "command = ['sh', 'scan.sh', '{report}']\nversion = ['echo', '1.2']")
        self.project.run("freeze", "--lane=local")
        held, _ = self.hold("fetch", first=2)
        run = self.start()
        wait_until("two scans are under way", lambda: len(held) == 2)
        other = "sastmark-0123456789-0123456789ab-1"
        labels = {"sastmark/run": "0123456789", "app.kubernetes.io/managed-by": "sastmark"}
        pod = {key: value for key, value in held[0].spec.items() if key != "nodeName"}
        job = {"metadata": {"name": other, "labels": labels}, "spec": {"suspend": True, "template": {"spec": pod}}}
        self.control.must("POST", JOBS, job)
        self.addCleanup(self.control.must, "DELETE", f"{JOBS}/{other}?propagationPolicy=Background")
        self.store.put(f"sastmark/{other}.receipt", b"another run's")
        self.addCleanup(self.store.delete, f"sastmark/{other}.receipt")
        run.send_signal(signal.SIGINT)
        self.assertEqual(self.project.finish(run, status=3)["scanners"][0]["version"], "1.2")
        manifest = json.loads((self.project.folder / "sastmark.out/sastmark-run.json").read_text())
        self.assertEqual(manifest["setup"]["exploratory"], [])
        self.assertEqual((self.control.names(JOBS), self.store.names()), ([other], [f"{other}.receipt"]))
