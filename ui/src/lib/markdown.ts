// Turns a chat's Markdown into HTML.
//
// Invariant: every tag in the result was written by the renderer. HTML in the source is escaped, an image becomes a
// link, and a link leads only to the web or to mail.
import hljs from 'highlight.js/lib/common';
import MarkdownIt from 'markdown-it';

/** Past this many characters, code is shown plain: highlighting it would stall a scroll. */
const LONGEST_HIGHLIGHTED = 20_000;

const markdown = new MarkdownIt({
  html: false,
  breaks: true,
  highlight: (code, language) =>
    code.length <= LONGEST_HIGHLIGHTED && hljs.getLanguage(language) ? hljs.highlight(code, { language }).value : '',
}).disable('image');

markdown.validateLink = (address) => /^(https?:\/\/|mailto:)/i.test(address);

// A link's words can say anything, so its tooltip says where it leads.
markdown.renderer.rules.link_open = (tokens, at, options, _, renderer) => {
  tokens[at]?.attrSet('title', tokens[at].attrGet('href') ?? '');
  return renderer.renderToken(tokens, at, options);
};

export function toHtml(source: string): string {
  return markdown.render(source);
}
