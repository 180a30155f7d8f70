### Written by a model, and not reviewed by a native speaker. ../en has what each part is for.

## Joining whole messages

two-sentences = { $first }{ $second }
two-clauses = { $first }；{ $second }
full-stop = { $text }。

## Times

just-now = 刚刚
minutes-ago = { $count } 分钟前
hours-ago = { $count } 小时前
days-ago = { $count } 天前
date-and-time = { $date } { $time }

## Counts

chat-count = { $count } 个会话
file-count = { $count } 个文件
call-count = { $count } 次调用
more-files = 还有 { $count } 个文件
more-snapshots = 还有 { $count } 个快照
more-breaks = 还有 { $count } 处破坏
more-turns = 还有 { $count } 轮
more-versions = 还有 { $count } 个版本
more-rules = 还有 { $count } 条规则
more-suggestions = 还有 { $count } 条建议

## Words that many views use

you = 你
agent = 智能体
model = 模型
project = 项目
all-projects = 所有项目
rules = 规则
cancel = 取消
close = 关闭
continue = 继续
done = 完成
save = 保存
dismiss = 忽略
undo = 撤销
try-again = 重试
show-more = 显示更多
on = 开
off = 关

## The views

views = 视图
view-now = 当前
view-land = 合入
view-chats = 会话
view-memory = 记忆
view-costs = 费用
view-projects = 项目
view-roots = 根目录
view-settings = 设置
view-with-keys = { $name }（{ $keys }）
needs-spoken = { $count } 项待处理

## Dialogs, errors and diffs

discard-question = 放弃已输入的内容？
discard = 放弃
keep-editing = 继续编辑
busy = 处理中…
outdated = 未执行任何操作
outdated-cause = 将要发生的变更已和你看到的不同
outdated-hint = 请重新确认
empty-file = 空文件
more-lines = 显示更多（还有 { $count } 行）
copied = 已复制 { $text }

## Indexing and pausing

indexing-files = 正在索引文件：{ $done } / { $count }
indexing-percent = 索引中 { $percent }%
reading-chats = 正在读取会话
reading-chats-text = 从最新的开始，不影响你继续使用。
unconnected = 尚未连接智能体
unconnected-text = 连接智能体后，Recall 会防止它们互相覆盖改动。
paused = 已暂停
paused-until = 已暂停至 { $time }
paused-text = 当前不记录会话。
pause-hint = 一小时内不记录会话

## Live chats

state-waiting = 等待中
state-working = 运行中
state-idle = 空闲
state-ended = 已结束
state-limited = 额度用尽
untitled-chat = 未命名会话
chat-by-id = { $agent } 会话 { $id }
live-chats = 活跃会话
waiting-for-you = 等你处理
no-live-chats-text = 在任一智能体中开始会话，它就会显示在这里。
chat-not-connected = 未连接

## Answering a chat

approve = 批准
deny = 拒绝
approved = 已批准
denied = 已拒绝
approve-chat = 批准：{ $title }
deny-chat = 拒绝：{ $title }
allow-once = 允许 { $tool } 执行一次？
show-whole-request = 显示全部
answer-in-terminal = 请在该会话的终端中答复
reply = 回复
reply-to = 回复：{ $title }
send = 发送
your-message = 你的消息
message-on-its-way = 你的消息正在送达
message-waits = 你的消息等待送达
arrives-now = 这会唤醒会话，并消耗套餐额度。
arrives-next-step = 会话正在运行，会在下一步读到这条消息。
arrives-after-answer = 会话的请求得到答复后，消息才会送达。
arrives-next-prompt = 此会话无法唤醒，消息会随下一条提示词送达。
arrives-if-resumed = 此会话已结束，消息会在它继续时送达。
sent-now = 已发送，正在唤醒会话。
sent-next-step = 已发送。会话正在运行，会在下一步读到。
sent-after-answer = 会话的请求得到答复后，消息才会送达。
sent-next-prompt = 此会话无法唤醒，消息会随下一条提示词送达，最多保留一天。
sent-if-resumed = 此会话已结束，消息会在它继续时送达，最多保留一天。
sent-redacted = 其中的密钥已被移除。
continue-in = 在 { $agent } 中继续…
continued-in = 已启动 { $agent } 并交接任务

## Where chats meet

overlaps = 重叠
same-copy = 相同的行
same-copy-text = 两个会话修改同一工作区中相同或相邻的行。
apart = 同一文件
apart-text = 两个会话修改同一工作区中同一文件的不同部分。
will-conflict = 将有冲突
will-conflict-text = 两个工作树或克隆中的改动无法合并。
will-merge = 可以合并
will-merge-text = 两个工作树或克隆修改同一文件，且改动可以合并。
risky-command = 危险命令
risky-command-text = 某条命令会丢弃、贮藏或提交另一个会话的改动。
resolve = 协调
resolve-file = 协调 { $file }
resolve-hint = 让这些会话商定谁先改
resolve-sent-at = 已于 { $time } 发送
resolve-asleep = 已发送。有 { $count } 个会话无法唤醒，消息等待送达。
conversation = 沟通记录
from-to = { $from } → { $to }
queued = 排队中
delivered = 已送达
no-change-yet = 尚无改动
copy-note-for = 复制给“{ $title }”的说明
copy-note-hint = 复制一段说明，可粘贴到此会话
copied-note-for = 已复制给“{ $title }”的说明
breaks = 破坏性改动
broken = 已破坏
will-break = 将破坏
break-what = { $file } 中的 `{ $name }` { $what }。
break-who = 使用方：{ $user }，修改方：{ $changer }
same-task = 重复的任务
same-task-in = { $repo } 中有重复的任务
same-ticket = 同一工单
same-request = 同一请求

## Lost work and snapshots

lost = 已丢失
missing = 已移除
removed-by = 清除原因：{ $cause }
removed-by-chat = 被“{ $chat }”清除：{ $cause }
cause-outside = 会话之外的改动
cause-restore = 一次恢复
cause-undo = 一次撤销
cause-undo-turn = 撤销第 { $turn } 轮
cause-undo-turns = 撤销第 { $first } 至 { $last } 轮
and-more-files = 另有 { $count } 个文件
from-chats = 来自{ $titles }
see-diff = 查看差异
restore = 恢复
restore-ask = 恢复…
restore-work = 恢复：{ $work }
dismiss-work = 忽略：{ $work }
loss-dismissed = 已忽略。快照仍保留在“当前”中。
restore-question = 恢复这些改动？
restore-nothing-chosen = 未选择任何内容
replace-newer = 替换较新的改动
replace-newer-text = 较新的改动会先存入单独的快照。
restore-other-branch = 这些改动原本在 { $branch } 上，而当前检出的是另一个分支。
outcome-unchanged = 已存在
outcome-restored = 将恢复
outcome-merged = 与较新的改动合并
outcome-replaces = 替换较新的改动
outcome-not-kept = 过大，未保留
outcome-deleted = 将被删除
outcome-deleted-with-newer = 将连同较新的改动一起删除
restored-nothing = 内容已在，无需恢复
restored-files = 已恢复 { $count } 个文件
restored-over-newer = 已恢复 { $count } 个文件。较新的改动已存入快照。
snapshots = 快照
snapshots-text = 改动被清除、撤销或替换之前的样子
snapshot-before = 起因：{ $cause }
snapshot-before-chat = 起因：{ $cause }，来自“{ $chat }”
restore-snapshot = 恢复快照 { $id }

## A file's versions

version-found = 初始状态
version-created = 创建
version-changed = 修改
version-deleted = 删除
version-staged = 暂存
version-stashed = 贮藏
version-rewritten = 撤销或恢复
version-by-chat = 由“{ $chat }”{ $change }
version-in-turn = 由“{ $chat }”在第 { $turn } 轮{ $change }
version-outside = 在会话之外{ $change }
versions = 版本
versions-ask = 版本…
versions-of = { $file } 的版本
file-versions-ask = 文件版本…
file-versions = 文件版本
checkout = 工作区
file-path = 文件路径
look-up = 查找
choose-version = 选择一个版本，查看它与当前文件的差异。
no-versions = 没有保留 { $file } 的版本。Recall 只保留未提交的状态，其余在 git 中。

## Turns, commit and undo

timeline-of = { $checkout } 的时间线
turn = 第 { $turn } 轮
turn-of = “{ $title }”的第 { $turn } 轮
turn-changed-nothing = 这一轮没有留下任何改动。
text-unchanged = 内容没有变化
unsure = 归属不明
unsure-line = 归属不明：第 { $line } 行
unsure-lines = 归属不明：第 { $lines } 行
whose-question = 标为“归属不明”的行是谁改的？
whose-text = 它们在此会话运行命令期间发生变化，也可能是你自己保存的。
whose-chat = 是会话改的
whose-mine = 是我改的，不要动
undo-ask = 撤销…
undone = 已撤销
undo-turn-of = 撤销“{ $title }”的第 { $turn } 轮
undo-lines-of = 撤销“{ $title }”的改动
undo-turn-question = 撤销第 { $turn } 轮？
undo-question = 撤销此会话的改动？
undo-text = 只撤销这些行。撤销前会先创建快照，随时可以找回。
undo-later-too = 同时撤销之后的各轮
undo-nothing = 没有可撤销的内容。
undid = 已撤销它在 { $count } 个文件中的改动，并存入快照。
commit = 提交
commit-ask = 提交…
commit-lines-of = 提交“{ $title }”的改动
commit-title = 提交此会话的改动
commit-message = 提交说明
commit-skip-hooks = 跳过 pre-commit 和 commit-msg 钩子
commit-text = 只提交这些行。其他会话的改动和你暂存的内容保持不变。
commit-nothing = 此会话没有可提交到 git 的改动。
commit-left-out = 不提交：已被忽略或不在 git 中
committed = 已提交 { $sha }
committed-on = 已在 { $branch } 上提交 { $sha }

## The popover

nothing-needs-you = 没有需要你处理的事
show-new = 显示最新
last-looked = Recall 上次检查的时间
see-diffs =
    { $count ->
        [0] 查看差异
       *[other] 查看差异和更早的 { $count } 条消息
    }
learned-rule = 学到一条规则
unconfirmed = 未确认
keep = 保留
keep-rule = 保留：{ $text }
undo-rule = 撤销：{ $text }
earlier-rule-back = 已撤销，之前的规则重新生效。
cost = 费用
cost-unreadable = 无法读取费用
cost-today = 今日 { $cost }
cost-week = 近 7 天 { $cost }
cost-week-unpriced = 近 7 天 { $cost }（部分模型没有价格）
cost-week-chart = 近 7 天每日费用
cost-of-day = { $day }：{ $cost }
cost-of-day-unknown = { $day }：没有已知费用
no-agent-connected = 未连接智能体
roots-ailing = { $count } 个需要处理
root-ailing = { $root }：{ $state }

## Plans' limits

plan-limits = 套餐额度
plan-of = { $root } 套餐
limit-meter = { $root }，{ $window }
limit-as-of = { $ago }更新
limit-used = { $window }：已用 { $percent }
resets-in = { $length }后重置
limit-room = 额度充足
limit-near = 即将用完
limit-reached = 已用完
limit-pace = 照此速度，{ $length }后用完
limit-heaviest = 用量最多：{ $title }
limit-share = 用量占比 { $percent }%

## Finding chats

search-chats = 搜索会话
results = 结果
search-in-window = 在主窗口中搜索
search-output = 搜索工具输出
no-chat-matches = 没有匹配的会话
no-output-matches = 工具输出中也没有。
show-all-chats = 显示所有会话
searched-for = 已改为搜索{ $corrections }
correction = “{ $used }”（原为“{ $typed }”）
on-machine = 来自 { $machine }
agent-on-machine = { $machine } 上的 { $agent }
fate-reverted = 已回退
fate-never-landed = 未曾合入
fate-rewritten = 已被改写
no-chats = 还没有会话
no-chats-text = 智能体产生的会话会显示在这里。
choose-chat = 选择一个会话
choose-chat-text = 或输入关键词，搜索所有智能体的全部会话。
all-agents = 所有智能体
time = 时间
any-time = 不限时间
today = 今天
past-week = 近一周
past-month = 近一个月
past-year = 近一年

## Reading a chat

reader-tabs = 显示
messages = 消息
recap = 摘要
handed = 来自 Recall
match-of = 第 { $number } 处，共 { $count } 处
previous-match = 上一处匹配
next-match = 下一处匹配
to-end = 跳到末尾
to-end-hint = 跳到末尾（End）
to-parent = 返回上级会话
subagent = 子智能体：{ $title }
subagent-matches = 匹配
copy-markdown = 复制为 Markdown
copied-chat = 已复制会话
copy-commit = 复制 { $sha }
author-abandoned = { $author }（已放弃）
other-machine = 其他设备
other-machine-hint = 请在那台设备上继续，或从“摘要”复制交接说明
only-in-recall = 仅存于 Recall
only-in-recall-hint = 智能体已删除原始记录，无法继续此会话
resume = 继续会话
resume-hint = 前往它的终端，或在新终端中继续
another-chat = 另一个会话
context = 上下文
abandoned = 已放弃
abandoned-hint = 会话已回退到此之前
call-failed = 失败
call-refused = 被拒绝
interrupted = 已中断
edit-added = 新增
edit-updated = 编辑
edit-deleted = 删除
edit-moved = 移动
held-from-agents = 已对智能体拦截：{ $reason }

## A chat's recap

recap-done = 已完成
recap-partial = 部分完成
recap-blocked = 受阻
written-by = 由 { $model } 撰写
own-words = 摘自会话原文
recap-task = 任务
recap-outcome = 结果
recap-next = 下一步
recap-method = 方法
recap-files = 文件
recap-commands = 命令
recap-commits = 提交
recap-about = 涉及
copy-handoff = 复制交接说明
copy-handoff-hint = 另一个智能体接手所需的信息
copied-handoff = 已复制交接说明，可粘贴到任意智能体。

## What Recall handed a chat

occasion-start = 开始时
occasion-prompt = 收到提示词时
occasion-read = 读取文件时
occasion-failure = 命令失败后
occasion-compaction = 压缩上下文后
occasion-exploration = 探索代码时
handed-note = 笔记
handed-chat = 过往会话
handed-rule = 仓库规则
handed-handoff = 交接说明
handed-report = 探索结果
about-tokens = 约 { $count } 个 token
nothing-handed = 没有向此会话提供过内容
nothing-handed-text = 已连接的智能体启动时会收到你的笔记；遇到相关的过往会话或规则时，也会收到。
mute = 停用
unmute = 启用
muted = 已停用
mute-item = 停用：{ $title }
unmute-item = 启用：{ $title }
mute-hint = 不再提供给任何会话
unmute-hint = 重新提供给会话

## Renaming and forgetting a chat

rename = 重命名
rename-ask = 重命名…
rename-chat = 重命名此会话
rename-title = 标题
rename-text = 你起的标题不会被覆盖。留空则恢复原标题。
renamed = 会话已重命名
renamed-back = 已恢复原标题
forget = 遗忘
forget-chat = 遗忘此会话
forget-ask = 遗忘此会话…
forget-question = 遗忘此会话？
forget-text =
    { $count ->
        [0] Recall 会从所有存储中抹除“{ $title }”，且不再索引它。
       *[other] Recall 会从所有存储中抹除“{ $title }”及其 { $count } 个子智能体，且不再索引它。
    }
forget-elsewhere = 你的其他设备会在下次同步时抹除它。
forget-only-copy = 这是唯一的副本。
forget-versions = 包含其改动的已保留版本也会删除。
forget-only-versions = 以下文件中丢失的改动只有这一份副本：
forget-rules-too = 同时从笔记及其历史中抹除仅源于此会话的规则
forget-stays = 不会删除的内容
forget-stays-files = 智能体自己的文件
forget-stays-notes = 引用它的笔记
forget-stays-forks = 可能包含相同内容的分叉会话
forget-stays-exports = 之前的导出，以及模型服务商已收到的内容
forgotten = 会话已遗忘

## Land

land-text = 按顺序合并各会话的分支
nothing-to-land = 没有可合入的分支
nothing-to-land-text = 会话改动过的分支会显示在这里，直到被合并。
trying-merges = 正在试合并…
all-landed = 各会话的提交都已在 { $branch } 中。
branches-in-order = 分支顺序
land-target = 目标分支
still-working = 仍在运行
uncommitted-files = { $count } 个文件未提交
branch-size = { $count } 个文件 +{ $added } −{ $removed }
branch-checking = 检查中
branch-merging = 合并中
branch-landed = 已合入
branch-place = 第 { $place } 个合入
held-back = 暂缓合入
clashes = 冲突与破坏
clash-conflict = { $one } 与 { $other } 冲突
clash-break = { $changer } 会破坏 { $user }
clash-use = { $place } 用到的 `{ $name }` { $what }
clash-more = 另有 { $count } 处
send-back = 退回给会话
send-branch-back = 把 { $branch } 退回给它的会话
sent-back = 已告知：{ $chats }
copied-send-back = 会话未在运行，已复制一段说明供你粘贴
land-check = 每个分支都必须通过 { $check }。
land-no-check = 未设置检查。如需在每个分支合入时运行测试，请在 config.toml 的 { $table } 下设置 { $key }。
land-no-push = 合入后不会推送。
land-branches =
    { $count ->
        [0] 暂无可合入的分支
       *[other] 合入 { $count } 个分支
    }
landing = 合入进度
land-planning = 正在规划…
land-checking = 正在检查 { $branch }…
land-merging = 正在合并 { $branch }…
stop = 停止
landed = 已将 { $count } 个分支合入 { $branch }。
land-stopped = 合入提前停止：{ $reason }。
remove-worktrees = 移除已合入的工作树
remove-worktrees-text = 移除工作树会删除其中被忽略的文件夹，.env 等文件会存入快照。
worktree-removed = 已移除 { $folder }。
worktree-kept = 已保留 { $folder }，原因：{ $reason }。

## Notes

type-preference = 偏好
type-fact = 事实
type-decision = 决定
type-lesson = 经验
type-open = 待办
place-general = 通用
place-unfiled = 未归类
place-bank = 上下文库
note-superseded = 已被取代
note-expired = 已过期
note-retired = 已废止
search-notes = 搜索笔记
no-note-matches = 没有匹配的笔记
no-note-matches-text = 试试减少关键词。
show-all-notes = 显示所有笔记
not-in-force = 已失效
stale = 已过时
no-notes = 还没有笔记
no-notes-text = 笔记记录你的偏好，以及各项目的事实和决定。在任意会话中用英文说“From now on, …”，或点 + 添加。
note-unreadable = 已跳过 { $path }
note-unreadable-hint = 请在编辑器中修正。
latest-changes = 最近变更
change-added = 新增
change-confirmed = 已确认
change-refined = 已修订
change-retired = 已废止
change-deleted = 已删除
change-unmuted = 已启用
mute-note = 停用此笔记
unmute-note = 启用此笔记
note-muted = 已停用。
note-muted-text = 此笔记不会提供给任何智能体。
delete = 删除
delete-ask = 删除…
delete-note = 删除此笔记
delete-note-question = 删除“{ $title }”？
delete-note-text = 其中的规则不会再被学习。笔记的 git 历史中仍有副本。
note-deleted = 笔记已删除
edit-ask = 编辑…
edit-note = 编辑笔记
note-text = 笔记内容
edit-note-text = 保留的句子沿用原有历史，删除的句子不会再被学习。
note-changed-meanwhile = 笔记在你编辑期间有了变化，现在的内容是：
save-over = 用我的版本覆盖
note-saved = 笔记已保存

## Rules and suggestions

said-by-you = 你说的
said-by-agent = 智能体说的
said-unverified = 未核实
rule-retired-on = { $day }废止
rule-last-seen = 最近见于 { $day }
rule-stale = { $name } 不存在期间不提供给智能体
retired-rules = { $count } 条已废止的规则
mute-rule = 停用：{ $text }
unmute-rule = 启用：{ $text }
open-chat = 打开会话
chat-gone = 该会话已不在归档中
add = 添加
add-rule = 添加规则
add-rule-ask = 添加规则…
rule-text = 希望智能体知道什么
rule-title = 笔记标题
rule-title-default = 默认取开头几个词
rule-type = 类型
rule-added = 已添加到“{ $title }”
rule-added-but = 已添加，但请注意：{ $caveat }
suggestions = 建议
suggestions-text = 来自你的提示词。采纳后才会提供给智能体。
accept = 采纳
accept-suggestion = 采纳：{ $text }
dismiss-suggestion = 忽略：{ $text }

## Context banks

banks = 上下文库
new-bank = 新建上下文库
new-bank-ask = 新建上下文库…
new-bank-text = 上下文库是一篇简短的笔记，智能体会在你要求时阅读。不选来源则创建空库。
redraft-ask = 重新起草…
redraft-bank = 重新起草“{ $title }”
redraft-text = 不另选来源时，会重新读取原有来源。你写的内容会保留。
bank-name = 名称
bank-name-example = 支付
bank-focus = 侧重点
focus-as-before = 保持不变
focus-durable = 长期有效的信息
focus-task = 手头的工作
focus-decisions = 决定及其理由
focus-own = 自定义
focus-own-text = 要保留什么
bank-folder = 要读取的仓库目录
bank-chats = 要读取的会话
bank-no-chat-matches = 没有匹配的会话。
draft-with = 用 { $model } 起草
drafted-by = 由 { $model } 起草。
drafted-here = 在本机摘选句子，数据不离开本机。
bank-reads = 将读取 { $chats }和 { $files }
draft = 起草
bank-unsaved = 尚未保存。
bank-nothing-new = 来源中没有新内容。
bank-starts-empty = 将创建空库，之后可编辑添加内容。
back-to-sources = 返回来源
bank-saved = “{ $title }”已保存
bank-empty = 此库为空。
bank-attach = 使用时，让智能体附加 Recall 上下文库“{ $title }”。

## Learning

learns-nightly = 每晚 { $time } 学习
learns-when-asked = 仅在你要求时学习
run-limit = 每次最多 { $limit }
learning-now = 学习中
learn-now = 立即学习…
learn-question = 现在从新会话中学习？
learn-limit = 本次最多使用 { $limit }。
start = 开始
run-started = 已开始学习
last-run = 上次学习：{ $ago }
chats-read = 读取 { $count } 个会话
chats-left = 剩余 { $count } 个会话
rules-added = 新增 { $count } 条规则
rules-refined = 修订 { $count } 条规则
rules-retired = 废止 { $count } 条规则
no-new-rule = 没有新规则
run-failure = { $failure }（{ $count } 次）
no-model-chosen = 未选择模型
no-model-chosen-text = 没有模型也能学习你明说的规则。有了模型，还能发现事实和经验。

## Choosing a model

choose-model = 选择模型…
model-question = 用哪个模型写笔记？
model-test-text = 测试只会发送一个很小的请求，不含会话内容。
test-and-save = 测试并保存
model-saved = 模型响应正常，已保存。
provider = 服务商
provider-claude = Claude 套餐
provider-chatgpt = ChatGPT 套餐
provider-anthropic = Anthropic API
provider-openai = OpenAI API
provider-openrouter = OpenRouter
provider-local = 本地模型
provider-custom = 其他服务
key-found = 已找到密钥
installed = 已安装
model-name = 模型名称
model-name-default = 套餐默认
model-server = 服务
server-ollama = Ollama
server-openai = llama.cpp 或 LM Studio
model-address = 地址
api-key = API 密钥
api-key-optional = 如服务需要则填写
api-key-at-hand = 使用环境变量中的密钥
api-key-kept = 保存在密钥环或私有文件中
price-in = 每百万输入 token 价格（美元）
price-out = 每百万输出 token 价格（美元）
model-unfilled = 填写后可查看会话内容会发往何处。
model-needs-price = 请填写价格，以便 Recall 控制预算。
model-price = 每百万 token 输入 { $input }，输出 { $output }。

## Costs

costs-text = 按 API 标价估算，套餐的计费方式不同。
period = 时段
split-by = 分组方式
daily-cost = 每日费用
daily-cost-chart = 每天的费用
unknown = 未知
unpriced = 无价格
cost-unknown = 费用未知
cost-unknown-text = 智能体没有记录这段时间内会话的用量。
nothing-spent = 没有花费
nothing-spent-text = 这段时间内没有会话调用模型。试试更长的时段。
cost-a-day = 日均 { $cost }
tokens-in = 输入 { $tokens } token
tokens-out = 输出 { $tokens } token
other-series = 其他 { $count } 项
uncounted-chats = { $count } 个会话没有用量记录，未计入。
uncounted-models = 以下模型没有价格，未计入：{ $models }。请在 config.toml 中添加价格。
dearest-chats = 花费最多的会话
shipped = 交付情况
shipped-share = { $percent } 的花费进入了提交
shipped-meter = 进入提交的比例
shipped-commits = { $count } 个提交
nightly-runs = 夜间学习
nightly-billed = { $count } 次，共计费 { $cost }

## Projects

projects-text = 近 12 个月每月的会话数
projects-chart = 每月会话数
chats-in-month = { $month }：{ $count } 个会话
no-projects = 还没有项目
no-projects-text = 在项目目录中开始会话，它就会显示在这里。
project-paused = 已搁置
project-done = 已完成
project-dropped = 已放弃

## Roots

roots-text = 智能体存放会话的目录
no-agent-found = 未找到智能体
no-agent-found-text = 运行一次 Claude Code、Codex 或其他智能体，它的目录就会显示在这里。
root-connected = 已连接
root-healthy = 正常
root-trust-pending = 待信任
root-approval-pending = 待批准
root-not-connected = 未连接
root-needs-attention = 需要处理
root-skipped = 已跳过
root-waiting = 尚未使用
root-indexed = { $ago }索引
root-retention = 按策略在 { $count } 天后抹除
root-entries-stay = { $reason }。断开连接前，它的配置项会保留。
hooks-of = { $agent } 的钩子
hook-times = { $count } 次调用 · 平均 { $mean } 毫秒 · 最长 { $slowest } 毫秒
copy-command = 复制命令
connect = 连接
connect-ask = 连接…
connect-root = 连接 { $root }
connect-question = 连接 { $root }？
is-connected = { $root } 已连接
is-not-connected = { $root } 未连接
repoint-ask = 改用此 Recall…
remedy-for = { $root }：{ $remedy }
disconnect = 断开连接
disconnect-ask = 断开连接…
disconnect-root = 断开 { $root }
disconnect-question = 断开 { $root }？
is-disconnected = { $root } 已断开
connect-text = 只改动 Recall 自己的配置项。展开文件可查看具体变更。
nothing-to-change = 无需变更

## Settings: when chats meet

when-chats-meet = 会话改动重叠时
preset = 预设
preset-ask = 先问我
preset-ask-text = 智能体修改或丢弃其他会话的改动前，会停下来问你。
preset-hands-off = 自动避让
preset-hands-off-text = 智能体碰到其他会话的改动时，会转到自己的工作树。
preset-tell = 仅告知
preset-tell-text = 告知智能体彼此的情况，但从不阻止。
preset-off = 关闭
preset-off-text = 不提醒也不阻止智能体，但仍会创建快照。
preset-recommended = { $name }（推荐）
action-ask = 停下来问我
action-worktree = 转到工作树
action-tell = 告知智能体
action-off = 不处理

## Settings: general

general = 通用
login = 登录时启动
login-text = 让图标常驻托盘。无论是否开启，都会检测冲突。
autopilot = 自动连接
autopilot-text = 今后安装的智能体会自动连接，不再询问。
answering = 在 Recall 中批准或拒绝
answering-text = Claude Code 请求权限时显示这两个按钮。它自己的对话框仍在，以先给出的答复为准。
notifications = 通知
notifications-text = 出现新冲突、有会话开始等你或额度将尽时，各通知一次。
shortcut = 搜索快捷键
shortcut-text = 在任何程序中打开搜索。留空则不启用。
about = Recall { $version } · 设置保存在 { $path }

## Settings: memory

no-model = 无模型
no-model-text = 不学习笔记，也不向任何模型发送会话内容。
use-no-model = 不使用模型
model-consolidates = 撰写笔记：{ $model }。
model-fallback = 额度用完时：{ $model }。
nightly = 每晚学习
nightly-at = 在 { $time }，或电脑唤醒并接通电源后。
nightly-text = 在电脑唤醒并接通电源后。
budget = 每次预算（美元）
budget-text = 即将超出预算时停止，下次从中断处继续。

## Settings: machines

machines = 设备
unsynced-text = 会话只保存在本机。可通过文件夹或存储桶加密共享。
set-up-sync = 设置同步…
chats-to-send = { $count } 个会话待发送
nothing-to-send = 没有待发送的内容
sync-now = 立即同步
syncing = 同步中…
synced-chats = 已发送 { $count } 个会话，收到 { $received } 个
sync-failed = 上次同步失败
this-machine = 本机
never-synced = 从未同步
synced-ago = { $ago }同步
copy-key = 复制密钥
copied-key = 已复制密钥，请在另一台设备上输入。
stop-syncing = 停止同步
stop-syncing-ask = 停止同步…
stop-syncing-question = 停止同步？
stop-syncing-text = 此后不再同步会话和笔记。本机已有的内容和同步存储都会保留。
sync-off = 同步已关闭
sync-on = 同步已开启
sync-joined = 已加入，同步已开启。
sync-title = 在设备间共享会话
sync-store = 同步存储
sync-first = 这是第一台设备
sync-joins = 其他设备已开启同步
sync-place = 共享文件夹或存储桶
sync-place-example = ~/Dropbox/recall 或 s3://bucket
machine-name = 本机名称
machine-name-default = 默认为主机名
endpoint = 端点
region = 区域
access-key-id = 访问密钥 ID
secret-access-key = 私有访问密钥
sync-key = 密钥
sync-key-to-join = 密钥（见另一台设备的“设置”）
sync-text = 会话先加密再发送。密钥保存在密钥环或私有文件中。
join = 加入
start-syncing = 开始同步
keep-key = 请保管好此密钥
keep-key-text = 没有它就无法读取同步存储中的任何内容。请留好副本，每台加入的设备都要用到。
notes-go-to = 笔记同步到 { $remote }
notes-unsynced-text = 笔记可通过 git 远程仓库共享。
notes-remote-ask = 笔记远程仓库…
notes-remote-title = 通过 git 同步笔记
git-remote = Git 远程仓库
notes-remote-text = 笔记在远程仓库中不加密，请使用私有仓库。留空则停止同步。
notes-synced = 已开始同步笔记
notes-unsynced = 已停止同步笔记

## Settings: privacy

privacy = 隐私
pause = 暂停
pause-text = 开启期间不记录任何会话内容。
pause-still-caught = 仍会检测冲突。
private-read-only = 只读：不记录，但仍提供记忆，直到你手动结束
private-read-only-until = 只读：不记录，但仍提供记忆，直到 { $time }
private-full = 完全私密，直到你手动结束
private-full-until = 完全私密，直到 { $time }
private-chat = 会话
private-project = 私密项目
private-project-hint = 项目名称或目录
make-private = 设为私密
store-again = 恢复记录
store-target-again = 恢复记录 { $target }
held-text = 已拦截的文本
held-text-text = 并非由你输入、且疑似在操纵智能体的文本会被保留，但在你放行前不会提供给任何智能体。
held-hidden = 隐藏字符
held-instructions = 针对智能体的指令
held-link = 用于外传数据的链接
held-review = 查看
held-looking = 查找中…
nothing-held = 没有被拦截的文本。
release = 放行
release-passage = 放行“{ $title }”中的这段文本

## The wizard

steps = 步骤
step-agents = 智能体
step-agents-title = 欢迎使用 Recall
step-agents-text = Recall 防止你的编程智能体互相覆盖改动，并记住它们的会话。请选择要连接的智能体。
step-rules-title = 两个会话的改动重叠时
step-rules-text = 之后可在“设置”中更改，也可单独调整每条规则。
step-options = 选项
step-options-title = 可选功能
step-options-text = 按需开启即可。
step-memory-title = 自动整理笔记
step-memory-text = 模型可以每晚阅读新会话，为智能体整理笔记。其他功能都不需要模型。
step-review = 确认
step-review-title = 即将发生的变更
step-review-text = 目前尚未做任何改动。每个文件都会先备份，且只添加 Recall 自己的配置项。展开文件即可查看。
step-finish = 完成
step-finish-title = Recall 已设置完毕
step-finish-text = 它常驻在托盘中。点击图标即可查看或搜索会话。
back = 上一步
not-now = 以后再说
retry = 重试
connecting = 正在连接…
testing-model = 正在测试模型…
checking = 正在检查…
not-used-yet = 尚未使用
stays-connected = 它仍保持连接。要移除 Recall，请在“根目录”中选择“断开连接”。
indexed-anyway = 无论是否连接智能体，会话都会在本机去除密钥后建立索引。
setup-no-agent-text = 先运行一次 Claude Code、Codex 或其他智能体再回来；也可以继续，之后由“自动连接”处理。
own-rules-stay = 不选择预设，则保留你自己的规则。
allow-tools = 允许 Claude Code 使用 Recall 的只读工具
allow-tools-text = 搜索会话和笔记时不再每次询问。会做改动的工具仍需确认。
retention = 延长 Claude Code 会话的保留期
retention-text = Claude Code 会在 { $count } 天后删除会话。Recall 会保留副本，但只有原始会话才能继续。
status-line = 显示 Claude Code 的套餐额度
status-line-text = Claude Code 只向状态栏提供额度，因此状态栏需经由 Recall 运行。你自定义的状态栏外观不变。
link-command = 添加 recall 命令
link-command-text = 创建链接 { $path }，方便你和智能体在终端中运行。
import-history = 导入 Python 包的历史记录
import-history-text = 它保存了 { $count } 个智能体中已不存在的会话。
import-history-bans = 它已遗忘的 { $count } 个会话也会在这里抹除。
take-over = 接管另一个 Recall
take-over-text = 部分智能体已在使用另一份 Recall。不开启则不改动它们的配置项。
keep-model = 继续使用 { $model }
no-model-for-now = 暂不使用模型
no-model-for-now-text = 不向任何模型发送会话内容。之后可在“设置”中选择。
review-own-rules = 自定义
review-answering = 批准或拒绝
review-model = { $model }（{ $host }）
review-no-model = 无
review-import = 导入
review-command = 命令
none-connected = 未能连接任何智能体
some-not-connected = { $count } 个智能体未能连接
not-connected-text = 请先解决下列问题，再点“重试”。
imported = 已从 Python 包导入 { $count } 个会话。
step-left = { $problem }。{ $remedy }。
see-roots = 请查看“根目录”
restart-chats = 已打开的会话重启后才会用上 Recall。
in-your-tray = 托盘图标
icon-watch = 会话共用文件
icon-act = 有事需要你处理
