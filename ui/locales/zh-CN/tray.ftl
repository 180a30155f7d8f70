### Written by a model, and not reviewed by a native speaker. ../en has what each part is for.

popover-title = Recall 状态
tooltip = Recall：{ $headline }

## The headline

headline-parts = { $first }，{ $second }
headline-waiting = { $count } 个会话在等你
headline-collisions = { $count } 处冲突
headline-breaks = { $count } 处破坏
headline-same-task = { $count } 个任务重复
headline-shared-files = { $count } 个共用文件
headline-working = 一切正常，{ $count } 个会话运行中
headline-problem = 出错了

## The menu

menu-starting = 正在启动…
menu-problem = 出错了：{ $message }
menu-restore = 恢复：{ $work }…
menu-waiting = { $agent } 在等你：{ $title }
menu-waiting-untitled = { $agent } 在等你
menu-resolve = 协调 { $repo } 中的 { $file }
menu-sent = 已于 { $time } 发送：{ $repo } 中的 { $file }
menu-break = 破坏：{ $file } 中的 { $name }
menu-more = 还有 { $count } 项…
menu-account = { $account }（{ $time } 更新）
menu-limit = { $window }：{ $percent }%，{ $resets } 重置
menu-limit-running-out = { $window }：{ $percent }%，预计 { $runs_out } 用完，{ $resets } 重置
menu-weekday-time =
    { $weekday ->
        [1] 周一 { $time }
        [2] 周二 { $time }
        [3] 周三 { $time }
        [4] 周四 { $time }
        [5] 周五 { $time }
        [6] 周六 { $time }
       *[7] 周日 { $time }
    }
menu-paused = 已暂停：不记录会话
menu-paused-until = 已暂停至 { $time }：不记录会话
menu-pause = 暂停，直到手动继续
menu-search = 搜索…
menu-settings = 设置…
menu-quit = 退出 Recall

## Lost work

work-in-file = { $work }（{ $file }）
work-in-files = { $work }（{ $count } 个文件）

## Notifications

news-loss = 有改动丢失
news-loss-by-chat = { $work }被 { $chat } 清除，起因：{ $cause }。Recall 可以恢复。
news-loss-outside = { $work }被会话之外的操作清除。Recall 可以恢复。
news-collision = 会话发生冲突
news-collision-text = { $chats } 都在修改 { $file }
news-waiting = { $agent } 在等你
news-limit = { $account } 已用掉 { $percent }% 的额度
news-limit-text = { $window }额度将在 { $length }后重置。
