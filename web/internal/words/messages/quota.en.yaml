actor.resource-quota: "Quota controller"
actor.resource-quota.chip: "Quota"
actor.resource-quota.tip: "Counts what a namespace uses of each ResourceQuota."

quota.enforce: "Quota `{quota}` now has its limits and their use in its status, so it binds namespace `{namespace}`."
quota.enforce.note: "The API server refuses whatever would go over a quota. What exists already is left alone."
quota.recount: "What is used of quota `{quota}` has changed, so its status is corrected."
