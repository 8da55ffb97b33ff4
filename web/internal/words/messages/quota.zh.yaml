actor.resource-quota: "配额控制器"
actor.resource-quota.chip: "配额"
actor.resource-quota.tip: "统计命名空间已经用掉每个 ResourceQuota 的多少。"

quota.enforce: "配额 `{quota}` 的上限和用量已写入 status，从现在起它对命名空间 `{namespace}` 生效。"
quota.enforce.note: "会超出配额的请求将被 API 服务器拒绝，已经存在的对象不受影响。"
quota.recount: "配额 `{quota}` 的用量变了，于是更正它的 status。"
