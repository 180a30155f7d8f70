### Written by a model, and not reviewed by a native speaker. ../en has what each part is for.

## Searches

engine-nothing-indexed = 还没有索引任何会话。`recall index` 会查找会话，`recall doctor` 会显示查找位置。
engine-nothing-passes = 没有会话符合筛选条件。试试去掉智能体、项目或时间。
engine-try-unfiltered = 试试去掉筛选条件，或换个关键词。
engine-try-other-words = 关键词搜索不包含成功命令的输出。换个关键词试试。

## Models

engine-text-stays = 会话内容不会离开本机。
engine-text-goes = 脱敏后的会话内容会发送到 { $host }。
engine-cost-plan = 不额外收费，每晚最多占用套餐的 { $calls } 次调用。
engine-cost-credit = 按 token 计费，每晚最多 { $usd }，批处理半价。部分 Claude 套餐附带 API 额度。
engine-cost-batches = 按 token 计费，每晚最多 { $usd }，批处理半价。
engine-cost-tokens = 按 token 计费，每晚最多 { $usd }。
engine-cost-free = 免费，数据不离开本机。
engine-cost-custom = 任何兼容 OpenAI 的服务，按你填写的价格计费。

## Rows of costs

engine-own-calls = Recall 自身的调用
engine-no-project = 无项目
engine-no-repository = 不在可读仓库中的会话
engine-no-edits = 没有写代码的会话
engine-unshipped = 未进入提交的修改

## What became of a name that another chat uses

engine-and-more = { $phrase }（另有 { $count } 处）
engine-removed = 已被删除
engine-renamed = 已改名为 `{ $name }`
engine-moved = 已移到 { $file }
engine-new-signature = 的签名已改变
engine-dropped-parameter = 不再接受参数 `{ $name }`
engine-new-parameter = 现在需要参数 `{ $name }`
engine-not-public = 不再公开

## Why a branch is held back

engine-conflicts = 与 { $branches } 在 { $files } 中有合并冲突
engine-is-broken = 会被 { $branch } 破坏：{ $file } 第 { $line } 行用到的 `{ $name }` { $phrase }
engine-breaks = 会破坏 { $branch }：{ $file } 第 { $line } 行用到的 `{ $name }` { $phrase }
engine-overwrites = 会覆盖 { $files } 中未提交的改动
engine-check-fails = 未通过检查：{ $phrase }
engine-check-exited = 退出码为 { $code }
engine-check-killed = 进程被终止
engine-no-history = 与 { $branch } 没有共同历史
engine-already-in = 已在 { $branch } 中
engine-only-uncommitted = 只有未提交的改动
engine-not-reached = 还没轮到

## Why a landed worktree is kept

engine-kept-uncommitted = 其中有未提交的改动
engine-kept-in-use = 仍有会话在其中运行
engine-kept-current = 它是当前目录
engine-kept-locked = 它已被锁定
engine-kept-detached = 它不在任何分支上
engine-kept-nested = 其中还有另一个工作区

## Why Resolve sent nothing

engine-no-overlap = { $repo } 中的 { $file } 已没有重叠的改动
engine-already-asked = 已经通知过这些会话
engine-no-hooks = 这些会话都没有钩子，请把 `recall status` 给出的说明粘贴给它们

## The parts of a connection

engine-part-mcp = MCP 服务器
engine-part-hooks = 钩子
engine-part-skill = 技能
engine-part-permissions = 权限
engine-part-memory = 记忆提供方
engine-part-status-line = 状态栏
engine-part-retention = 保留期限

## What is found of a root

engine-left-out = 你已将它排除
engine-holds-home = 它包含你的整个主目录，所以 Recall 不会写入
engine-unused = { $agent } 还没用过它
engine-not-installed = 未安装：{ $phrases }
engine-outdated = 不完整或已过期：{ $phrases }
engine-switched-off = 已关闭：{ $phrase }
engine-hooks-off = 所有钩子都已关闭
engine-program-gone = 配置项指向的 { $program } 已不存在
engine-untrusted = 钩子需要你信任后才会运行
engine-trust-codex = 启动 Codex，在它询问时信任 Recall 的钩子，或使用 /hooks
engine-unapproved = MCP 服务器需要你批准后才会启动
