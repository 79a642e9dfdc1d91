/**
 * Makes newsletters of about 100 KB from a seed, as mailing services build them: nested tables, inline styles, a style
 * sheet with media queries, copies of the layout for Outlook, a plain alternative, and a tracking address for each link.
 */
import { readCorpus, SEEN } from "../support/index.ts";
import { coined, dateOf, seeded, type Grown, type Random } from "./grow.ts";

const SENDERS = 40;
const BASE64_URL = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const FONTS = [
  "'Helvetica Neue',Helvetica,Arial,sans-serif",
  "Georgia,'Times New Roman',serif",
  "-apple-system,BlinkMacSystemFont,'Segoe UI',Roboto,Arial,sans-serif",
];
const ACCENTS = ["#0b5cad", "#b3261e", "#1b6e3c", "#5b2c91", "#c25400"];
const SECTIONS = ["News", "Features", "Events", "Shop", "Sign in"];
const BUTTONS = ["Read more", "See the offer", "Watch now", "Learn more"];
const SOCIAL = ["Facebook", "Instagram", "LinkedIn", "YouTube"];
const FOOTER_LINKS = ["Manage preferences", "Privacy policy", "Help", "Unsubscribe"];
const TABLE = '<table role="presentation" border="0" cellpadding="0" cellspacing="0"';

/** The same piece of a newsletter in both of its alternatives. */
interface Block {
  html: string;
  plain: string;
}

/** Oldest first. */
export function* newsletters(count: number, seed = 3): Generator<Grown> {
  const random = seeded(seed);
  const sentences = corpusSentences();
  for (let index = 0; index < count; index++) {
    const arrived = dateOf(index, count);
    const raw = new Newsletter(index % SENDERS, random, sentences).source(arrived);
    yield { raw: Buffer.from(raw), arrived, flags: [SEEN] };
  }
}

class Newsletter {
  readonly #sender: number;
  readonly #random: Random;
  readonly #sentences: string[];
  readonly #domain: string;
  readonly #font: string;
  readonly #accent: string;
  /** Stands in every link of this message. */
  readonly #recipientToken: string;

  constructor(sender: number, random: Random, sentences: string[]) {
    this.#sender = sender;
    this.#random = random;
    this.#sentences = sentences;
    this.#domain = `${coined(sender)}.example`;
    this.#font = FONTS[sender % FONTS.length];
    this.#accent = ACCENTS[sender % ACCENTS.length];
    this.#recipientToken = this.#token(32);
  }

  source(date: Date): string {
    const stories = Array.from({ length: 9 + Math.floor(this.#random() * 5) }, () => this.#story());
    const blocks = [this.#linkBar(SECTIONS), ...stories, this.#socialBar(), this.#footer()];
    const boundary = `=_${this.#token(24)}`;
    const part = (type: string, text: string): string =>
      `--${boundary}\nContent-Type: text/${type}; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n` +
      `${quotedPrintable(text)}\n`;
    const lines = [
      `DKIM-Signature: v=1; a=rsa-sha256; d=${this.#domain}; s=mail; bh=${this.#token(44)}; b=${this.#token(344)}`,
      `Date: ${date.toUTCString().replace("GMT", "+0000")}`,
      `From: The ${coined(this.#sender)} weekly <news@${this.#domain}>`,
      "To: alice@example.com",
      `Subject: ${this.#headline()}`,
      `Message-ID: <${this.#token(30)}@${this.#domain}>`,
      `List-Unsubscribe: <${this.#trackingAddress()}>`,
      "MIME-Version: 1.0",
      `Content-Type: multipart/alternative; boundary="${boundary}"`,
      "",
      part("plain", blocks.map((block) => block.plain).join("\n\n")),
      part("html", this.#document(blocks.map((block) => block.html).join("\n"))),
      `--${boundary}--\n`,
    ];
    return lines.join("\n").replaceAll("\n", "\r\n");
  }

  #document(content: string): string {
    const widths = [25, 33, 50, 66, 100].map(
      (share) => `.column-${share} { width:${share}% !important; max-width:${share}%; }`,
    );
    return `<!doctype html>
<html lang="en" xmlns="http://www.w3.org/1999/xhtml" xmlns:o="urn:schemas-microsoft-com:office:office">
<head><title>${this.#headline()}</title>
<meta http-equiv="Content-Type" content="text/html; charset=UTF-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style type="text/css">
  #outlook a { padding:0; }
  body { margin:0; padding:0; -webkit-text-size-adjust:100%; -ms-text-size-adjust:100%; }
  table, td { border-collapse:collapse; mso-table-lspace:0pt; mso-table-rspace:0pt; }
  img { border:0; height:auto; line-height:100%; outline:none; text-decoration:none; }
  p { display:block; margin:13px 0; }
  a[x-apple-data-detectors] { color:inherit !important; font-size:inherit !important; }
  u + #body a { color:inherit; text-decoration:none; }
  .text a, .footer a { color:${this.#accent}; }
  .button a:hover { background-color:#222222 !important; }
  .phone-only { display:none; max-height:0; overflow:hidden; }
  @media only screen and (min-width:480px) { ${widths.join("\n    ")} }
  @media only screen and (max-width:479px) {
    table.full-width { width:100% !important; }
    td.text { padding:10px 16px !important; font-size:18px !important; }
    .phone-only { display:block !important; max-height:none !important; }
  }
  @media (prefers-color-scheme:dark) {
    body, .section { background-color:#121212 !important; }
    .text div, .text p { color:#eeeeee !important; }
  }
</style>
<!--[if mso]><xml><o:OfficeDocumentSettings><o:PixelsPerInch>96</o:PixelsPerInch></o:OfficeDocumentSettings></xml><![endif]-->
</head>
<body id="body" style="word-spacing:normal;background-color:#f4f4f4;">
<div style="display:none;font-size:1px;color:#f4f4f4;max-height:0;opacity:0;overflow:hidden;">
${this.#prose(1)}${"&zwnj;&nbsp;".repeat(90)}</div>
${content}
<img src="${this.#trackingAddress()}" width="1" height="1" alt="">
</body></html>`;
  }

  #story(): Block {
    const [headline, before, after] = [this.#headline(), this.#prose(3), this.#prose(2)];
    const [aside, button] = [this.#headline(), this.#pick(BUTTONS)];
    // Each place that can be clicked has an address of its own, even where they all lead to one page.
    const [onPicture, onHeadline, onAside, onButton] = Array.from({ length: 4 }, () => this.#trackingAddress());
    const picture = this.#cell("picture", this.#anchor(onPicture, this.#picture(headline, 250)));
    const text = [
      this.#cell("text", this.#lettered(22, `<h2 style="margin:0;">${this.#anchor(onHeadline, headline)}</h2>`)),
      this.#cell("text", this.#lettered(16, `<p>${before} — ${this.#anchor(onAside, aside)}.</p>\n<p>${after}</p>`)),
      this.#cell("button", this.#button(onButton, button)),
    ];
    return {
      html: this.#section(picture, text.join("\n")),
      plain: `${headline}\n${onHeadline}\n\n${before} — ${aside} (${onAside}).\n\n${after}\n\n${button}: ${onButton}`,
    };
  }

  #linkBar(labels: string[], show = (label: string): string => label): Block {
    const links = labels.map((label) => ({ label, address: this.#trackingAddress() }));
    const cells = links.map(
      ({ label, address }) => `<td style="padding:4px 10px;">${this.#anchor(address, show(label))}</td>`,
    );
    const bar = `${TABLE} align="center"><tbody><tr>${cells.join("\n")}</tr></tbody></table>`;
    return {
      html: this.#section(this.#cell("bar", this.#lettered(13, bar))),
      plain: links.map(({ label, address }) => `${label}: ${address}`).join("\n"),
    };
  }

  #socialBar(): Block {
    return this.#linkBar(SOCIAL, (label) => this.#picture(label, 24));
  }

  #footer(): Block {
    const notice =
      `You get this because you signed up at ${this.#domain} and confirmed your subscription. ` +
      `© ${coined(this.#sender)} Ltd, 1200 Harbour Road, Suite 400, Portland, OR 97209`;
    const links = this.#linkBar(FOOTER_LINKS);
    return {
      html: links.html + this.#section(this.#cell("footer", this.#lettered(12, notice))),
      plain: `${links.plain}\n\n${notice}`,
    };
  }

  #section(...columns: string[]): string {
    const share = 100 / columns.length;
    const boxes = columns.map(
      (rows) => `<!--[if mso | IE]><td style="vertical-align:top;width:${6 * share}px;"><![endif]-->
<div class="column-${share}" style="font-size:0px;text-align:left;display:inline-block;vertical-align:top;width:100%;">
  ${TABLE} style="vertical-align:top;" width="100%"><tbody>
${rows}
  </tbody></table>
</div><!--[if mso | IE]></td><![endif]-->`,
    );
    return `<!--[if mso | IE]>${TABLE} align="center" width="600"><tr><td><![endif]-->
<div class="section" style="background:#ffffff;background-color:#ffffff;margin:0px auto;max-width:600px;">
  ${TABLE} align="center" class="full-width" style="background:#ffffff;width:100%;"><tbody><tr>
    <td style="direction:ltr;font-size:0px;padding:20px 0;text-align:center;">${boxes.join("\n")}</td>
  </tr></tbody></table>
</div><!--[if mso | IE]></td></tr></table><![endif]-->`;
  }

  #cell(kind: string, content: string): string {
    return `    <tr>
      <td align="left" class="${kind}" style="font-size:0px;padding:10px 25px;word-break:break-word;">${content}</td>
    </tr>`;
  }

  #lettered(pixels: number, content: string): string {
    return `<div style="font-family:${this.#font};font-size:${pixels}px;line-height:1.5;color:#333333;">${content}</div>`;
  }

  #button(address: string, label: string): string {
    const style =
      `display:inline-block;background:${this.#accent};color:#ffffff;font-family:${this.#font};font-size:14px;` +
      "font-weight:bold;line-height:120%;margin:0;text-decoration:none;padding:10px 25px;border-radius:3px;";
    return `${TABLE} style="border-collapse:separate;line-height:100%;"><tbody><tr>
        <td align="center" bgcolor="${this.#accent}" style="border:none;border-radius:3px;mso-padding-alt:10px 25px;">
          ${this.#anchor(address, label, style)}
        </td></tr></tbody></table>`;
  }

  #anchor(address: string, content: string, style = `color:${this.#accent};text-decoration:none;`): string {
    return `<a href="${address.replaceAll("&", "&amp;")}" target="_blank" style="${style}">${content}</a>`;
  }

  #picture(description: string, width: number): string {
    const style = "border:0;display:block;outline:none;text-decoration:none;height:auto;width:100%;font-size:13px;";
    const source = `https://images.${this.#domain}/${this.#token(36)}.png`;
    return `<img alt="${description}" src="${source}" style="${style}" width="${width}" height="auto">`;
  }

  /** In one of three shapes that click trackers use. */
  #trackingAddress(): string {
    const token = this.#token(220 + Math.floor(this.#random() * 160));
    return [
      `https://links.${this.#domain}/ls/click?upn=u001.${this.#recipientToken}-2B${token}-3D`,
      `https://click.${this.#domain}/?qs=${token}&u=${this.#recipientToken}&utm_source=newsletter&utm_medium=email`,
      `https://e.${this.#domain}/c/${this.#recipientToken}/${token}/${this.#token(12)}`,
    ][this.#sender % 3];
  }

  #headline(): string {
    return this.#prose(1).split(" ").slice(0, 7).join(" ").replace(/[.,]$/, "");
  }

  #prose(sentences: number): string {
    return Array.from({ length: sentences }, () => this.#pick(this.#sentences)).join(" ");
  }

  #token(length: number): string {
    return Array.from({ length }, () => this.#pick(BASE64_URL)).join("");
  }

  #pick(items: ArrayLike<string>): string {
    return items[Math.floor(this.#random() * items.length)];
  }
}

/** The corpus's sentences that hold nothing but words. */
function corpusSentences(): string[] {
  const sentence = /(?<=\. )[A-Z][a-z]+(?:,? [A-Za-z']+){8,24}\.(?= )/g;
  const found = readCorpus().flatMap(({ raw }) => raw.toString("latin1").replace(/\s+/g, " ").match(sentence) ?? []);
  return [...new Set(found)];
}

function quotedPrintable(text: string): string {
  const escape = (byte: string): string => `=${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  const escaped = Buffer.from(text)
    .toString("latin1")
    .replace(/[=\x80-\xff]/g, escape);
  // A line may be broken anywhere but inside an escape.
  return escaped.replace(/.{73,75}(?<!=.?)(?=.)/g, "$&=\n");
}
