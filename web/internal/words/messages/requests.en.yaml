# Writes that only kubectl and other clients make.
user.deletedAll: "You delete every {kind} that matches: **{count}** in all."
user.evicted: "You ask to **evict** `{name:short}`. No disruption budget objects, so the API server deletes it."
user.evicted.note: "An eviction is a delete that asks the disruption budgets first. kubectl drain sends one for each Pod."
user.bound: "You **bind** `{name:short}` to `{node}` yourself. The scheduler is not asked."
user.status: "You write the status of {kind} `{name:short}`. That changes what the API says, and nothing that runs."
user.released: "You take the last finalizer off {kind} `{name:short}`, so it is gone from the API."
user.cordoned: "You **cordon** `{name}`. No new Pod will be scheduled there; those on it stay."
user.uncordoned: "You **uncordon** `{name}`. New Pods may go there again; none moves back by itself."
