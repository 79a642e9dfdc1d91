use crate::read_html;

#[track_caller]
fn check(html: &str, expected: &str) {
    assert_eq!(read_html(html).body, expected);
}

#[test]
fn blocks_and_spaces() {
    check(
        "<title>T</title><h1>A</h1><p>b\n  c&nbsp;d<br>e</p><div>f</div><div>g<b>h</b></div>",
        "A\n\nb c d\ne\n\nf\ngh",
    );
    check("a<div><br></div><div><br></div><p>&nbsp;</p>b", "a\n\nb");
    check("<pre>a  b\n  c</pre>", "a  b\n  c");
    check("<ul><li>a<li><p>b</ul><ol start=9><li>c<li>d</ol>", "- a\n\n- b\n\n9. c\n10. d");
    check("a<blockquote>b<p>c<blockquote>d</blockquote></blockquote>e", "a\n> b\n>\n> c\n>\n>> d\n\ne");
}

#[test]
fn tables() {
    check(
        "<table><tr><td>Total<td><td>€42<tr><td><p>Tax</p><td><p>€7</p><tr><td>End</table>",
        "Total | €42\nTax | €7\nEnd",
    );
    check("<table border=1><tr><td><td>In<td>Out<tr><td>May<td><td>3</table>", "| In | Out\nMay | | 3");
    check("<table><tr><td>a<br>b<td>c</table>d", "a\nb\nc\nd");
    check("<table><tr><td><table><tr><td>a</table><td><table><tr><td>b</table></table>", "a | b");
}

#[test]
fn links_and_pictures() {
    check("<a href='https://x.example/?a=1&amp;b=2 3'>Track</a>.", "Track (https://x.example/?a=1&b=2%203).");
    check("<a href=https://x.example/>x.example</a> <a href=mailto:a@x>a@x</a>", "x.example a@x");
    check("<a href=https://evil.example>bank.example</a>", "bank.example (https://evil.example)");
    check("<a href=#top>Up</a> <a href='javascript:go()'>Go</a><a href=https://x.example></a>", "Up Go");
    check(
        "<a href=https://x.example><img alt=Shop></a><a href=https://x.example>Now</a>",
        "Shop (https://x.example) Now",
    );
    check("<a href=https://x.example><img src=a.png></a>", "https://x.example");
    check("<a href=https://x.example><div>Pay</div></a>next", "Pay (https://x.example)\nnext");
}

/// Each case passes through another part of the adapter between the tokenizer and the tree builder.
#[test]
fn markup_is_split_as_a_browser_splits_it() {
    for (html, text) in [
        ("<p style=color:red STYLE=display:none>First wins", "First wins"),
        ("<p style=display:none style=color:red>Hidden</p>Shown", "Shown"),
        ("<style>p{}</p></styles>Hidden</STYLE >Shown", "Shown"),
        ("<script><!--<script></script>Hidden--></script>Shown", "Shown"),
        ("<textarea><b>&amp;</b></textarea>", "<b>&</b>"),
        ("<plaintext></plaintext>&amp;", "</plaintext>&amp;"),
        ("<svg><text><![CDATA[Shown]]></text></svg><![CDATA[Hidden]]>", "Shown"),
        ("A<?php hidden ?>B<?xml:namespace prefix=o />C<!-- hidden --!>D", "ABCD"),
        ("é\0ü &eacute;<é &#x6771;京", "éü é<é 東京"),
        ("Shown<a href='never closed", "Shown"),
        // Without a doctype, a table does not inherit the size of the font.
        ("<div style=font-size:0><table><td>Shown</table></div>", "Shown"),
        ("<!DOCTYPE html><div style=font-size:0><table><td>Hidden</table></div>", ""),
        (r#"<!DOCTYPE html PUBLIC "-//W3C//DTD HTML 3.2//EN"><div style=font-size:0><table><td>Shown"#, "Shown"),
    ] {
        assert_eq!(read_html(html).body, text, "{html}");
    }
}
