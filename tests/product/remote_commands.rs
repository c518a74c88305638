//! The commands with paths on a host.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use crate::server::Server;
use crate::support::*;

const RUN: &str = "outputs/train/v071_base";

/// An argument that starts with `@` is a path in the server's home folder.
fn with_paths(line: &str, server: &Server, host: &str) -> Vec<String> {
    let word = |word: &str| match word.strip_prefix('@') {
        Some(inner) => format!("{host}{}", server.path(&inner.replace("RUN", RUN)).display()),
        None => word.to_owned(),
    };
    line.split(' ').map(word).collect()
}

#[test]
fn each_command_answers_the_same_both_ways() {
    let server = Server::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/counting_images"), &server.path("cameras"));
    write(&server.path("rows.jsonl"), "{\"text\": \"one\"}\n{\"text\": \"二\"}\n");
    let chat = r#"{"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}"#;
    write(&server.path("chat.json"), chat);
    write(&server.path("chat.jsonl"), chat);
    write(
        &server.path("text/chat_template.jinja"),
        "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}",
    );
    let lines = [
        "inspect @outputs/train",
        "status @outputs/train",
        "metrics @RUN",
        "metrics @RUN/train.log",
        "diff @RUN @outputs/train/v071_lr3e-4_seed7",
        "check @outputs/train/v071_killed_while_saving --dataset @data/cube_v30",
        "weights @RUN --against @RUN/checkpoints/000100",
        "prompts @outputs/train/smolvla_planned --task lift",
        "diverge @dumps/target @dumps/golden",
        "tokenize @text/notes-bpe.json --file @text/notes.txt",
        "tokenize @text/notes-characters.txt --jsonl @rows.jsonl",
        "stats @text/notes.txt --vocab @text/notes-bpe.json",
        "tokenize @text/notes-bpe.json --chat @chat.json",
        "stats @chat.jsonl --vocab @text/notes-bpe.json --seq-len 8",
        "stats @data/cube_v30",
        "episodes @cameras",
        "episodes @RUN",
        "vocab list @text/notes-bpe.json",
        "vocab compare @text/notes-bpe.json @text/notes-characters.txt --corpus @text/notes.txt",
        "inspect @nowhere",
    ];
    for line in lines {
        let [here, there] =
            ["", "box:"].map(|host| Ran::of(server.binary().args(with_paths(line, &server, host)).arg("--json")));
        let without_host = |text: &str| text.replace("box:/", "/").replace(" · box", "");
        assert!(here.status < 2 || line.ends_with("nowhere"), "{line}: {}", here.err);
        assert_eq!((there.status, without_host(&there.err)), (here.status, here.err), "{line}");
        assert_eq!(without_host(&there.out), here.out, "{line}");
    }
    server.assert_no_process_stays();
}

#[test]
fn what_a_command_writes_is_the_same_both_ways() {
    let server = Server::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/counting_images"), &server.path("cameras"));
    for (line, name) in [
        ("vocab build @text/notes.txt --kind bpe --size 300 -o", "built.json"),
        ("episodes @cameras --episode 1 --frame 3 --camera observation.images.png -o", "frame.png"),
    ] {
        let [here, there] = ["", "box:"].map(|host| {
            let file = format!("{}/{name}", host.len());
            let ran = Ran::of(server.binary().args(with_paths(&format!("{line} @{file}"), &server, host)));
            assert_eq!(ran.status, 0, "{}", ran.err);
            fs::read(server.path(&file)).unwrap()
        });
        assert!(here == there, "{line}");
    }
    let report = server.own("report.html");
    assert_eq!(server.run(&["report", "box:outputs/train", "-o", report.to_str().unwrap()]).status, 0);
    assert!(fs::read_to_string(report).unwrap().contains("v071_diverges"));
}

#[test]
fn machines_mix_where_they_can_and_say_so_where_they_cannot() {
    let server = Server::new();
    let (local, vocabulary) = (demo("outputs/train/v071_lr3e-4_seed7"), demo("text/notes-bpe.json"));
    let (local, vocabulary) = (local.to_str().unwrap(), vocabulary.to_str().unwrap());
    let diff =
        server.run(&["diff", "one:outputs/train/v071_base", local, "two:~/outputs/train/v071_base", "--json"]).json();
    let seed = list(&diff["changed"]).iter().find(|change| change["key"] == "seed").unwrap();
    assert_eq!((&seed["values"][1]["value"], &seed["values"][0]), (&7.into(), &seed["values"][2]));

    let counted =
        |corpus: &str| server.run(&["stats", corpus, "--vocab", vocabulary, "--json"]).json()["total_tokens"].clone();
    assert_eq!(counted("box:text/notes.txt"), counted(demo("text/notes.txt").to_str().unwrap()));
    server
        .run(&["weights", "box:outputs/train/v071_base", "--against", local])
        .assert_refused(&[local, "is not on box"]);
}

#[test]
fn a_relative_path_of_this_machine_is_never_read_on_the_host() {
    let server = Server::new();
    for golden in ["dumps/golden", "./dumps/golden"] {
        let mut command = server.binary();
        command.current_dir(demo("")).args(["diverge", "box:dumps/target", golden]);
        Ran::of(&mut command).assert_refused(&[golden, "is not on box"]);
    }
}

#[test]
fn odd_hosts_and_paths_stay_text_and_a_local_file_wins() {
    let server = Server::new();
    let odd = "-我的 'run' \"$(touch made)\"";
    fs::rename(server.path(RUN), server.path(odd)).unwrap();
    let host = "-oProxyCommand=touch made; 机 '";
    let found = server.run(&["inspect", "--json", "--", &format!("{host}:{odd}")]).json();
    assert_eq!(found["runs"][0]["path"], format!("{host}:{}", server.path(odd).display()));
    assert_eq!(fs::read_to_string(server.own("hosts")).unwrap(), format!("{host}\n"));
    assert!(!server.path("made").exists());

    fs::rename(server.path(odd), server.path("box:run")).unwrap();
    let found = Ran::of(server.binary().current_dir(server.path("")).args(["inspect", "box:run", "--json"])).json();
    assert_eq!(found["runs"][0]["path"], server.path("box:run").to_str().unwrap());
}

#[test]
fn a_command_to_paste_names_its_machine_and_has_that_machines_paths() {
    let ran = Server::new().run(&["check", "box:outputs/train/v071_base"]);
    let commands: Vec<_> = ran.out.lines().filter(|line| line.contains("lerobot-")).collect();
    assert!(ran.out.contains("Run on box") && !commands.is_empty(), "{}", ran.out);
    assert!(commands.iter().all(|line| !line.contains("box:")), "{commands:?}");
}

#[test]
fn the_program_is_found_named_or_asked_for() {
    let server = Server::new();
    let status = |more: &[&str]| server.run(&[&["inspect", "box:outputs/train"], more].concat());
    fs::remove_dir_all(server.path(".local")).unwrap();
    server.install("odd 'place'");
    status(&[]).assert_refused(&["box", "not found there", "pip install"]);
    status(&["--remote-program", "~/mistyped"]).assert_refused(&["box", "~/mistyped", "which trainscope"]);
    assert_eq!(status(&["--remote-program", "~/odd 'place'/trainscope"]).status, 0);

    // An earlier release, which knows no `serve`.
    fs::create_dir_all(server.path(".cargo/bin")).unwrap();
    std::os::unix::fs::symlink("/usr/bin/false", server.path(".cargo/bin/trainscope")).unwrap();
    status(&[]).assert_refused(&[".cargo/bin/trainscope", "cannot talk", "pip install"]);
    server.install("miniforge3/envs/lerobot/bin");
    assert_eq!(status(&[]).status, 0);
}

#[test]
fn a_host_that_is_down_or_talks_nonsense_gets_a_clear_error() {
    let server = Server::new();
    let status = || server.run(&["status", "box:outputs/train"]);
    let greeting = Ran::of(binary().arg("serve").stdin(Stdio::null())).out;
    for (after, words) in
        [(&b"and now some garbage"[..], "not Trainscope's protocol"), (b"\xff\xff\xff\xffZ", "over the limit")]
    {
        write(&server.own("output"), [greeting.as_bytes(), after].concat());
        status().assert_refused(&["box", words]);
    }
    write(&server.own("output"), vec![b'y'; 2 << 20]);
    status().assert_refused(&["box", "not Trainscope's protocol"]);
    write(&server.own("down"), "");
    status().assert_refused(&["box", "No route to host"]);
    Ran::of(binary().env("TRAINSCOPE_SSH", "no-such-ssh").args(["status", "box:"])).assert_refused(&["no-such-ssh"]);
}

#[test]
fn a_copy_is_verified_picks_up_after_a_break_and_appears_only_when_whole() {
    let server = Server::new();
    let source = server.path(RUN).join("checkpoints/000300/pretrained_model");
    let weights = fs::read(source.join("model.safetensors")).unwrap();
    let contents = |folder: &Path| -> Vec<_> {
        files(folder)
            .iter()
            .filter(|file| !file.ends_with("trainscope_source.json"))
            .map(|file| (file.strip_prefix(folder).unwrap().to_owned(), fs::read(file).unwrap()))
            .collect()
    };
    let fetch =
        |name: &str| server.run(&["copy", "box:outputs/train/v071_base", "-o", server.own(name).to_str().unwrap()]);
    for (name, left) in
        [("half", weights[..weights.len() / 2].to_vec()), ("wrong", vec![7; 100]), ("long", weights.repeat(2))]
    {
        let partial = server.own(&format!(".{name}.partial"));
        write(&partial.join("model.safetensors"), left);
        write(&partial.join("of another model.bin"), "x");
        assert_eq!(fetch(name).status, 0, "{name}");
        assert!(contents(&server.own(name)) == contents(&source) && !partial.exists(), "{name}");
    }
    fetch("half").assert_refused(&["exists already"]);

    write(&source.join("model.safetensors"), &weights[..weights.len() / 2]);
    age(&server.path(RUN));
    fetch("cut").assert_refused(&["not whole"]);
    assert!(!server.own("cut").exists());
}

#[test]
fn watch_says_that_the_line_dropped_and_then_what_it_missed() {
    let server = Server::new();
    let checkpoints = server.path(RUN).join("checkpoints");
    fs::rename(checkpoints.join("000300"), server.own("later")).unwrap();
    let (output, both) = std::io::pipe().unwrap();
    let mut command = server.binary();
    command.args(["watch", "box:outputs/train"]).stdout(both.try_clone().unwrap()).stderr(both);
    let mut child = command.spawn().unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let arrives = |words: &[&str]| {
        std::iter::from_fn(|| lines.recv_timeout(PATIENCE).ok())
            .any(|line| words.iter().all(|word| line.contains(word)))
    };
    let mut seen = vec![arrives(&["v071_lr3e-4_seed7", "300"])];
    server.cut();
    seen.push(arrives(&["box has been offline since"]));
    fs::rename(server.own("later"), checkpoints.join("000300")).unwrap();
    fs::remove_dir_all(server.path("outputs/train/v071_diverges")).unwrap();
    server.mend();
    seen.extend([arrives(&["v071_base", "300"]), arrives(&["v071_diverges", "emoved"])]);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(seen, [true; 4]);
    server.assert_no_process_stays();
}
