import { expect, test } from 'vitest';

import { toHtml } from './markdown';

test.each([
  '<img src=x onerror=alert(1)>',
  '<script>alert(1)</script>',
  '[press](javascript:alert(1))',
  '[press](JaVa&#83;cript:alert(1))',
  '[press](file:///etc/hosts)',
  '[press](data:text/html,hello)',
  '<javascript:alert(1)>',
  '```"><img src=x>\n<img src=x>\n```',
  '```html\n<img src=x>\n```',
])('%s stays text', (source) => {
  expect(toHtml(source)).not.toMatch(/<(a|img|script)\b/);
});

test('an image is a link, and a link names its address', () => {
  expect(toHtml('![chart](https://example.com/a.png "safe")')).toBe(
    '<p>!<a href="https://example.com/a.png" title="https://example.com/a.png">chart</a></p>\n',
  );
});

test('code is highlighted', () => {
  expect(toHtml('```rust\nfn main() {}\n```')).toContain('<span class="hljs-keyword">fn</span>');
});
