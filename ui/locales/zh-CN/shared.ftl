### Written by a model, and not reviewed by a native speaker. ../en has what each part is for.

open-recall = 打开 Recall
set-up = 设置向导…
set-up-recall = 设置 Recall
all-quiet = 一切平静
lost-work = 改动丢失
pause-for-an-hour = 暂停一小时
unpause = 继续记录
both = { $first } 和 { $second }
quoted = “{ $text }”

## Whose work it is

your-work =
    { $chats ->
        [0] 你的改动
        [1] 你和 { $agent } 的改动
       *[other] 你和 { $chats } 个会话的改动
    }
their-work =
    { $chats ->
        [0] 改动
        [1] { $agent } 的改动
       *[other] { $chats } 个会话的改动
    }

## What removed it, where that has no command's name

cause-edit = 一次编辑
cause-command = 一条命令
cause-commit = 一次提交

## Lengths of time

length-minutes = { $minutes } 分钟
length-hours =
    { $minutes ->
        [0] { $hours } 小时
       *[other] { $hours } 小时 { $minutes } 分
    }
length-days =
    { $hours ->
        [0] { $days } 天
       *[other] { $days } 天 { $hours } 小时
    }
minutes = { $count } 分钟
hours = { $count } 小时
days = { $count } 天
week = 每周
