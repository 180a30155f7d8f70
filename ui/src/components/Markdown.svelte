<!-- @component Untrusted Markdown. A link opens in the browser, and only when it is pressed. -->
<script lang="ts">
  import { call } from '../lib/backend';
  import { toHtml } from '../lib/markdown';
  import { markMatches } from '../lib/matches';
  import { attempt } from '../lib/notices.svelte';

  const { source, words }: { source: string; words?: RegExp } = $props();
  const html = $derived(toHtml(source));

  function render(element: HTMLElement): () => void {
    element.innerHTML = html;
    if (words) markMatches(element, words);
    element.addEventListener('click', follow);
    return () => element.removeEventListener('click', follow);
  }

  function follow(event: MouseEvent): void {
    const link = (event.target as Element).closest('a');
    if (!link) return;
    event.preventDefault();
    void attempt(call('open_link', { address: link.href }));
  }
</script>

<div class="markdown wrap" {@attach render}></div>

<style>
  .markdown {
    font-size: 13.5px;
    line-height: 1.6;
    cursor: auto;
  }

  .markdown :global {
    > * + *,
    li > * + *,
    blockquote > * + * {
      margin-top: 8px;
    }

    :is(h1, h2, h3, h4, h5, h6) {
      margin-bottom: 0;
      font-size: 14px;
      font-weight: 650;
    }

    :is(ul, ol) {
      padding-left: 22px;
      list-style: revert;
    }

    a {
      color: var(--accent);
    }

    blockquote {
      margin: 8px 0 0;
      padding-left: 12px;
      border-left: 2px solid var(--outline);
      color: var(--muted);
    }

    hr {
      border: 0;
      border-top: 1px solid var(--line);
    }

    :not(pre) > code {
      padding: 1px 4px;
      border-radius: 4px;
      background: var(--hover);
    }

    pre {
      padding: 10px 12px;
      overflow-x: auto;
      border: 1px solid var(--line);
      border-radius: var(--radius);
      background: var(--sunken);
      line-height: 1.55;
    }

    table {
      display: block;
      overflow-x: auto;
      border-collapse: collapse;
      overflow-wrap: normal;
    }

    :is(th, td) {
      padding: 4px 20px 4px 0;
      border-bottom: 1px solid var(--line);
      text-align: left;
    }

    :is(.hljs-keyword, .hljs-selector-tag, .hljs-name, .hljs-literal) {
      color: var(--code-keyword);
    }

    :is(.hljs-title, .hljs-type, .hljs-built_in, .hljs-attr, .hljs-section) {
      color: var(--code-name);
    }

    :is(.hljs-string, .hljs-regexp, .hljs-addition) {
      color: var(--good);
    }

    :is(.hljs-number, .hljs-symbol, .hljs-variable) {
      color: var(--watch);
    }

    :is(.hljs-comment, .hljs-meta) {
      color: var(--muted);
    }

    .hljs-deletion {
      color: var(--act);
    }
  }
</style>
