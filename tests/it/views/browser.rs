//! Headless Chromium, driven over its debugging pipe: JSON messages, each ended by a zero byte.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// Only ends a test that hangs.
const PATIENCE: Duration = Duration::from_secs(180);

/// The pipe is descriptors 3 and 4. No name resolves, so the browser itself reaches nothing but this machine.
const LAUNCH: &str = "exec chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
    --disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \
    --remote-debugging-pipe --user-data-dir=\"$0\" 3<&0 4>&1 1>&2";

pub(crate) struct Browser {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    calls: u64,
    /// Since the page was opened.
    events: Vec<Value>,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub(crate) fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", LAUNCH]).arg(profile.path());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (output, (sender, messages)) = (BufReader::new(process.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            let mut parsed = output.split(0).map_while(|bytes| serde_json::from_slice(&bytes.ok()?).ok());
            parsed.try_for_each(|message| sender.send(message))
        });
        let mut browser = Self { process, messages, session: None, calls: 0, events: Vec::new(), _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn send(&mut self, method: &str, params: Value) -> std::io::Result<()> {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": params});
        self.session.iter().for_each(|session| message["sessionId"] = session.clone());
        write!(self.process.stdin.as_mut().unwrap(), "{message}\0")
    }

    fn wait_for(&mut self, is_awaited: impl Fn(&Value) -> bool) -> Value {
        while !self.events.iter().any(&is_awaited) {
            self.events
                .push(self.messages.recv_timeout(PATIENCE).expect("no answer from `chromium`; is it installed?"));
        }
        self.events.iter().find(|event| is_awaited(event)).unwrap().clone()
    }

    /// The whole reply, which may be an error.
    pub(crate) fn try_call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params).expect("`chromium` has ended; is it installed?");
        let id = self.calls;
        self.wait_for(|message| message["id"] == id)
    }

    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
        let reply = self.try_call(method, params);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].clone()
    }

    pub(crate) fn open(&mut self, page: &Path, width: u32) {
        self.visit(&format!("file://{}", page.display()), width);
    }

    pub(crate) fn visit(&mut self, url: &str, width: u32) {
        let screen = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.events.clear();
        self.call("Page.navigate", json!({"url": url}));
        self.eval("new Promise(loaded => document.readyState === 'complete' ? loaded() : addEventListener('load', () => loaded()))");
    }

    #[track_caller]
    pub(crate) fn eval(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].clone()
    }

    #[track_caller]
    pub(crate) fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.eval(&format!("[...document.querySelectorAll({selector:?})].map(node => node.textContent)"));
        serde_json::from_value(texts).unwrap()
    }

    /// Focuses an element and presses keys on it, as a person without a mouse does. `\r` is Enter.
    #[track_caller]
    pub(crate) fn press(&mut self, selector: &str, keys: &str) {
        self.eval(&format!("document.querySelector({selector:?}).focus()"));
        for key in keys.chars() {
            let name = if key == '\r' { "Enter".into() } else { key.to_string() };
            self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": name, "text": key}));
            self.call("Input.dispatchKeyEvent", json!({"type": "keyUp", "key": name}));
        }
    }

    /// Opens a report on a narrow screen, with its tables and cases unfolded, and checks what holds of every one.
    #[track_caller]
    pub(crate) fn check_page(&mut self, page: &Path, heading: &str) {
        self.open(page, 380);
        self.eval("document.querySelectorAll('summary, .opener').forEach(folded => folded.click())");
        assert!(self.texts("h2, summary").iter().any(|shown| shown == heading), "no {heading}");
        assert!(!self.texts(".evidence").is_empty());
        let words = self.texts("main").concat();
        assert!(["NaN", "undefined", "[object"].iter().all(|slip| !words.contains(slip)), "{words}");
        assert_eq!(self.eval("document.documentElement.scrollWidth <= innerWidth"), true);
        self.assert_quiet();
    }

    /// What the page has logged, thrown or requested beyond itself.
    pub(crate) fn noise(&mut self) -> Vec<Value> {
        self.eval("new Promise(settled => setTimeout(settled))");
        let of = |method: &'static str| self.events.iter().filter(move |event| event["method"] == method);
        let is_inline = |event: &&Value| event["params"]["request"]["url"] == "data:,";
        let requests = of("Network.requestWillBeSent").filter(|event| !is_inline(event)).skip(1);
        let complaints = ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"];
        requests.chain(complaints.into_iter().flat_map(of)).cloned().collect()
    }

    #[track_caller]
    pub(crate) fn assert_quiet(&mut self) {
        assert_eq!(self.noise(), Vec::<Value>::new());
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = None;
        if std::thread::panicking() || self.send("Browser.close", json!({})).is_err() {
            drop(self.process.kill());
        }
        drop(self.process.wait());
    }
}
