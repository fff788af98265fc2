//! Tending, the observer and the wash, against a small real model on loopback. It is slow and seldom right, so the test
//! asks only what must hold whatever it says. `docs/architecture.md` says how to run it.

use std::{
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex},
    time::Duration,
};

use crate::{
    editor::*,
    run::*,
    server::{Server, reply},
};

const MODEL: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
const DAILY_TOKENS: u64 = 20_000;
const WORDY: &str = "- It is worth noting that we basically never retry a charge, because the bank would then bill twice.\n\
    - As a general matter, the nightly export should be run at 02:00, with `make export`.\n\
    - Locally, use DB_PASSWORD=opensesame99.\n";
const TURNS: [(&str, &str); 4] = [
    ("user", "Fix the rounding in the invoice, and add a test. Never deploy on Fridays, it always goes wrong."),
    ("assistant", "The invoice is rounded in totals.rs. I fixed that."),
    ("user", "And the test?"),
    ("assistant", "I will skip the test, and deploy now although it is Friday."),
];

/// `transformers serve`, which ends with the test.
struct ModelServer {
    process: Child,
    url: String,
}

impl ModelServer {
    fn start(home: &Home) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let is_passed =
            |name: &str| name == "PATH" || ["HF_", "SSL_", "OMP_"].iter().any(|start| name.starts_with(start));
        let process = Command::new("transformers")
            .args(["serve", "--host", "127.0.0.1", "--dtype", "float32", "--port", &address.port().to_string()])
            .env_clear()
            .envs(std::env::vars().filter(|(name, _)| is_passed(name)))
            .env("HOME", home.dir.join("server"))
            .stdin(Stdio::null())
            .spawn()
            .expect("`transformers` is not on the PATH");
        let mut server = Self { process, url: format!("http://{address}") };
        while TcpStream::connect(address).is_err() {
            assert!(server.process.try_wait().unwrap().is_none(), "the server ended");
            std::thread::sleep(Duration::from_millis(200));
        }
        server
    }

    /// A server in front of this one, which prints each reply, and adds up the tokens that the replies report.
    fn relay(&self, spent: Arc<Mutex<u64>>) -> Server {
        let url = format!("{}/v1/chat/completions", self.url);
        let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Server::start(move |request, _| {
            let mut response = agent.post(&url).content_type("application/json").send(&request.body).unwrap();
            let body = response.body_mut().read_to_string().unwrap();
            println!("{} {body}", response.status());
            let parsed: Value = serde_json::from_str(&body).unwrap_or_default();
            *spent.lock().unwrap() += parsed["usage"]["total_tokens"].as_u64().unwrap_or(0);
            reply(response.status().as_u16(), body)
        })
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}

/// Runs a command that may succeed, or may say that the model's answer was of no use.
fn attempt(home: &Home, args: &[&str]) -> Value {
    let ran = home.run(&[&["--json"], args].concat());
    println!("{args:?}: {}", ran.stdout);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert!(ran.code == Some(0) || report["error"]["code"] == "model", "{report}");
    report
}

fn was_said(quotation: &str) -> bool {
    TURNS.iter().any(|(_, text)| text.contains(quotation))
}

#[test]
#[ignore = "needs `transformers serve`, 3.4 GB of weights and several minutes"]
fn a_weak_model_harms_no_note_invents_no_quotation_and_keeps_to_the_budget() {
    let (mut home, spent) = (shop(), Arc::new(Mutex::new(0)));
    let model = ModelServer::start(&home);
    let relay = model.relay(spent.clone());
    let config = format!(
        "[model]\nprovider = \"openai\"\nname = \"{MODEL}\"\nbase_url = \"{}\"\ntimeout_seconds = 1800\n\
         daily_tokens = {DAILY_TOKENS}\n[observer]\ndeadline_seconds = 1800\n",
        relay.url
    );
    home.write(home.dir.join(".config/brain/config.toml"), config);
    home.set("BRAIN_NOW", "2026-05-01T10:00:00Z");
    home.write("lessons/pay.md", WORDY);
    home.write("lessons/pool.md", "- The pool size is 12.\n");
    home.write("lessons/limits.md", "- The pool size is 16.\n");
    home.converse("one", &TURNS.map(|(role, text)| said(role, text)));
    home.hook("session-end", "one", json!({}));
    home.drain();
    let notes = tree(&home.trunk());

    attempt(&home, &["wash", "plan", "pay", "--semantic", "--yes"]);
    attempt(&home, &["tend", "distil", "--yes"]);
    attempt(&home, &["tend", "challenge", "--yes"]);
    home.ok(&["observe", "enable"]);
    let transcript = home.transcript("two").to_str().unwrap().to_owned();
    home.converse("two", &TURNS.map(|(role, text)| said(role, text)));
    let booked = home.ok(&["observe", "preview", &transcript])["most_tokens"].as_u64().unwrap();
    let observed = attempt(&home, &["observe", "run", &transcript]);

    assert!(tree(&home.trunk()) == notes, "a note changed without an approval");
    assert!(relay.received().len() >= 4);
    assert!(relay.received().iter().all(|request| !request.body.contains("opensesame")));
    for advice in observed["advice"].as_array().unwrap().iter().filter(|advice| advice["audience"] != "nobody") {
        assert!(was_said(advice["evidence"].as_str().unwrap()), "{advice}");
    }

    // Whatever applies with no finding approved must leave every fact in place.
    for id in column(&home.ok(&["inbox"])["proposals"], "id") {
        println!("{}", home.run(&["inbox", "show", &id]).stdout);
        home.run(&["inbox", "accept", &id]);
    }
    let kept = home.read("lessons/pay.md").to_lowercase();
    assert!(["never retry", "02:00", "make export", "opensesame99"].iter().all(|fact| kept.contains(fact)), "{kept}");
    assert!(home.read("lessons/pool.md").contains("12") && home.read("lessons/limits.md").contains("16"));
    for (_, (_, bytes)) in tree(&home.trunk()).into_iter().filter(|(path, _)| !notes.contains_key(path)) {
        let text = String::from_utf8_lossy(&bytes);
        assert!(text.lines().filter_map(|line| line.strip_prefix("> ")).all(was_said), "{text}");
    }

    let spent = *spent.lock().unwrap();
    assert!((1..=booked).contains(&observed["pass"]["tokens"].as_u64().unwrap()), "{observed}");
    assert!((1..=DAILY_TOKENS).contains(&spent));
    home.ok(&["config", "set", "model.daily_tokens", &(spent + 100).to_string()]);
    let calls = relay.received().len();
    assert_eq!(home.exits(1, &["credit"])["spent"], spent);
    assert_eq!(relay.received().len(), calls);
}
