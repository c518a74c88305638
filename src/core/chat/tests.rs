use proptest::prelude::*;

use super::*;
use crate::core::error::Cause;

const CHAT: &str = r#"{"messages": [{"role": "user", "content": " a,b \u001f"}, {"role": "assistant", "content": null}], "chat_template_kwargs": {"x": {"b": [1.0, 1e-05, 1e16, true, null], "a": "é<'\n"}}}"#;

fn templates(source: &str) -> Templates {
    Templates::default().with_file(&TemplateFile { name: "test.jinja".into(), source: source.into() })
}

fn render(source: &str) -> Result<String, Cause> {
    let rendered = templates(source).render(&Chat::parse(CHAT).unwrap(), false);
    rendered.map(|rendered| rendered.text).map_err(|error| error.cause)
}

/// The results are Jinja 3's, set up as transformers does it.
#[test]
fn values_behave_as_in_python() {
    for (source, expected) in [
        ("{{ x }}", r#"{'b': [1.0, 1e-05, 1e+16, True, None], 'a': "é<'\n"}"#),
        ("{{ x | tojson }}", r#"{"b": [1.0, 1e-05, 1e+16, true, null], "a": "é<'\n"}"#),
        (
            "{{ x | tojson(ensure_ascii=true, sort_keys=true, separators=(',', ':')) }}",
            r#"{"a":"\u00e9<'\n","b":[1.0,1e-05,1e+16,true,null]}"#,
        ),
        ("{{ {'a': [], 'b': [1]} | tojson(indent=2) }}", "{\n  \"a\": [],\n  \"b\": [\n    1\n  ]\n}"),
        ("{{ 'n' ~ x.b[1] ~ x.b[4] ~ x.c }}", "n1e-05None"),
        ("{{ x.b | join('|') }}", "1.0|1e-05|1e+16|True|None"),
        ("{{ x.b[::-1] | string }}", "[None, True, 1e+16, 1e-05, 1.0]"),
        ("{{ x.items() | first }}", "('b', [1.0, 1e-05, 1e+16, True, None])"),
        ("[{{ messages[0].content | trim }}]", "[a,b]"),
        ("{{ messages[1].content | trim }}", "None"),
        (
            r"{{ ' a  b c '.split(none, 1) }}{{ 'a.b.c'.rsplit('.', 1) }}{{ 'a\rb\r\n'.splitlines() }}",
            "['a', 'b c ']['a.b', 'c']['a', 'b']",
        ),
        (r#"{{ '中a中a'.find('a', 2) }}{{ 'a=b'.partition('=') }}{{ "it's".title() }}"#, "3('a', '=', 'b')It'S"),
        ("{{ none is iterable }}{{ 'a' is sequence }}{{ x is sequence }}{{ x.c is iterable }}", "FalseTrueTrueTrue"),
        ("{{ x.items is defined }}{{ x['keys'] is callable }}{{ x['c'] is defined }}", "TrueTrueFalse"),
        ("{{ -1 % 3 }}{{ 1 % -3 }}{{ '%s=%d' % ('a', 2) }}", "2-2a=2"),
        ("{{ '<' + ('<' | safe) }}{{ '<' ~ ('<' | safe) }}", "&lt;<<<"),
        ("a\r\n  {% if true %}\r\nb\r\n  {% endif %}\r\nc\r\n", "a\nb\nc"),
        ("{% set n = 1 %}\n  {% generation %}\n{% set n = 2 %}a\n  {%- endgeneration %}\n{{ n }}", "a1"),
        (
            "{% for m in messages if m.content %}{{ loop.length }}{% else %}none{% endfor %}{% for m in messages %}{% if loop.first %}{% continue %}{% endif %}{{ m.role }}{% break %}{% endfor %}",
            "1assistant",
        ),
        ("{% set all %}{% for m in messages %} {{ m.role }} {% endfor %}{% endset %}{{ all | trim | length }}", "15"),
        (
            "{{ messages[0] == {'content': messages[0].content, 'role': 'user'} }}{{ messages[1] | tojson }}",
            r#"True{"role": "assistant", "content": null}"#,
        ),
    ] {
        assert_eq!(render(source).as_deref(), Ok(expected), "{source}");
    }
}

#[test]
fn what_raises_in_python_fails() {
    for source in [
        "{% for tool in tools %}{% endfor %}",
        "{{ 'a' + messages[1].content }}",
        "{{ x.c > 1 }}",
        "{{ x.b[0] in 'a1' }}",
        "{{ x.b.append(1) }}",
        "{{ 'a b' | split }}",
        "{{ x.c | tojson }}",
        "{{ x.c.d }}",
    ] {
        assert!(matches!(render(source), Err(Cause::TemplateFailed { line: 1, .. })), "{source}");
    }
    let refusal = render("{% macro f() %}{{ raise_exception('No ' ~ 1) }}{% endmacro %}{{ f() }}");
    assert_eq!(refusal, Err(Cause::TemplateRefused { reason: "No 1".into() }));
    assert!(matches!(render("a\n{% if %}"), Err(Cause::TemplateSyntax { line: 2, .. })));
}

#[test]
fn no_template_runs_away() {
    let again = |start: &str, step: &str| {
        let rounds = format!("{{% for _ in range(99999) %}}{{% set n.v = {step} %}}{{% endfor %}}");
        format!("{{% set n = namespace(v={start}) %}}{rounds}{{{{ n.v == n.v[:] }}}}{{{{ n.v }}}}")
    };
    for source in [
        again("'a'", "n.v + n.v"),
        again("'a'", "n.v ~ n.v"),
        again("[1]", "n.v + n.v"),
        again("[]", "[n.v]"),
        again("[]", "[n.v, n.v]"),
        again("{}", "dict(a=n.v)"),
        again("[1]", "n.v | batch(1)"),
        again("1", "n"),
        again("1", "loop"),
        again("1", "namespace(a=n.v)"),
        "{% for _ in range(99999) %}{% for _ in range(99999) %}{% endfor %}{% endfor %}".into(),
        "{% macro f(n) %}{{ f(n) }}{% endmacro %}{{ f(1) }}".into(),
        "{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}".into(),
        "{{ 'a' * 99999999999 }}".into(),
        "{{ ([[1]] * 99999) | sum(start=[]) }}".into(),
        "{{ [[[x] * 9999] * 9999] * 9999 }}".into(),
        "{{ '{:99999999999}'.format(1) }}".into(),
        "{{ '%99999999999d' % 1 }}".into(),
        "{{ x | tojson(indent=99999999999) }}".into(),
        "{{ 'a\nb' | indent(99999999999) }}".into(),
        "{{ [1] | batch(99999999999, 1) }}".into(),
        "{{ [1] | slice(99999999999) }}".into(),
        "{{ ('a' * 999999).replace('a', 'a' * 999999) }}".into(),
        "{{ ('a' * 999999) | join('a' * 999999) }}".into(),
        format!("{{{{ x{} }}}}", " + x".repeat(100_000)),
        format!("{{{{ {}x }}}}", "not ".repeat(100_000)),
        format!("{{{{ {} }}}}", "[".repeat(1000)),
        format!("{{% if x %}}{}{{% endif %}}", "{% elif x %}".repeat(50_000)),
    ] {
        assert!(render(&source).is_err(), "{}", &source[..source.len().min(120)]);
    }
}

#[test]
fn a_chain_of_lazy_sequences_does_not_overflow_the_stack() {
    let source =
        "{% set n = namespace(v=[1, 2]) %}{% for _ in range(30000) %}{% set n.v = n.v | reverse %}{% endfor %}";
    assert_eq!(render(&format!("{source}{{{{ n.v | first }}}}")).as_deref(), Ok("1"));
}

#[test]
fn the_text_is_told_apart_by_message_and_by_what_is_trained_on() {
    let source = "S{% for m in messages[1:] %}<{% if m.role == 'assistant' %}{% generation %}{{ m.content }}>\
                  {% endgeneration %}{% else %}{{ m.content }}>{% endif %}{% endfor %}E";
    let chat = |question: &str| {
        let messages = [("system", "s"), ("user", question), ("assistant", "yes")];
        Chat { messages: messages.map(|(role, content)| Chat::message(role, content)).to_vec(), ..Chat::default() }
    };
    let rendered = templates(source).render(&chat("so"), false).unwrap();
    assert_eq!(rendered.text, "S<so><yes>E");
    assert_eq!(rendered.messages, [(1, 1..5), (2, 5..6), (2, 6..10)]);
    assert_eq!((0..11).filter(|&at| rendered.is_trained(&(at..at + 1))).collect::<Vec<_>>(), [6, 7, 8, 9]);
    let by_index = "{% for i in range(messages | length) %}<{{ messages[i].content }}>{% endfor %}";
    assert_eq!(templates(by_index).render(&chat("so"), false).unwrap().messages, [(0, 0..3), (1, 3..7), (2, 7..12)]);
    let backwards = by_index.replace("[i]", "[-1 - i]");
    assert_eq!(templates(&backwards).render(&chat("so"), false).unwrap().messages, []);
    // A chat that holds the mark keeps its text, and nothing is claimed about its parts.
    let rendered = templates(source).render(&chat("\u{fdd0}"), false).unwrap();
    assert_eq!(rendered, Rendered { text: "S<\u{fdd0}><yes>E".into(), ..Rendered::default() });
}

#[test]
fn sharegpt_and_packed_columns_give_the_same_chat() {
    let plain =
        r#"{"messages": [{"role": "system", "content": "s"}, {"role": "user", "content": "u"}], "tools": [{"a": 1}]}"#;
    for other in [
        r#"{"Conversations": [{"from": "Human", "value": "u"}], "system": "s", "tools": "[{\"a\": 1}]"}"#,
        r#"{"messages": ["{\"role\": \"system\", \"content\": \"s\"}", {"from": "user", "value": "u"}], "tools": ["{\"a\": 1}"]}"#,
    ] {
        assert_eq!(Chat::parse(other).unwrap(), Chat::parse(plain).unwrap());
    }
    assert_eq!(Chat::parse("[]"), Err(Cause::NotAChat));
    assert_eq!(Chat::parse(r#"[{"role": "user"}, {"content": "a"}]"#), Err(Cause::NotAMessage { number: 2 }));
}

#[test]
fn any_mix_of_tags_renders_without_marks_or_fails_with_a_reason() {
    let tags = "{% for m in messages %}|{% endfor %}|{% if m %}|{% else %}|{% endif %}|{% generation %}|\
                {% endgeneration %}|{% set v %}|{% endset %}|{% macro f() %}|{% endmacro %}|{{ f() }}|{{ v }}|{{ m }}|\
                {% break %}|{% continue %}|{{ loop.index }}|{% filter upper %}|{% endfilter %}|中\n|{{|'|%}";
    let tags: Vec<_> = tags.split('|').collect();
    proptest!(crate::core::testing::seeded(400), |(tags in prop::collection::vec(prop::sample::select(tags), 1..5))| {
        let source = format!("{{% for m in messages %}}{}{{% endfor %}}", tags.concat());
        match render(&source) {
            Ok(text) => prop_assert!(!text.contains('\u{fdd0}'), "{source}"),
            Err(cause) => prop_assert!(matches!(cause, Cause::TemplateSyntax { .. } | Cause::TemplateFailed { .. }), "{source}"),
        }
    });
}
