import { expect, test, vi } from 'vitest';

vi.stubGlobal('location', { search: '?language=zh-CN' });
const { reworded } = await import('./engine');

test.each([
  ['Redacted chat text goes to api.example.com.', '脱敏后的会话内容会发送到 api.example.com。'],
  ['not installed: MCP server, hooks', '未安装：MCP 服务器、钩子'],
  [
    'breaks low: tax.py line 1 uses `fee`, which was removed (and 2 more)',
    '会破坏 low：tax.py 第 1 行用到的 `fee` 已被删除（另有 2 处）',
  ],
  ['conflicts with main in a.py, b.py', '与 main 在 a.py、b.py 中有合并冲突'],
  ['a chat is still running in it', '仍有会话在其中运行'],
  ['the disk is full', 'the disk is full'],
])('“%s” in Chinese', (english, chinese) => {
  expect(reworded(english)).toBe(chinese);
});
