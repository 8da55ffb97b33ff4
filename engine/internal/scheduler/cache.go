package scheduler

import (
	"maps"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubestep/kubestep/engine/internal/api"
	"github.com/kubestep/kubestep/engine/internal/sim"
	"github.com/kubestep/kubestep/engine/model"
)

var (
	nodeInfos = sim.NewTable[*nodeInfo]()
	// placed holds the bound and reserved Pods, and nominees those for which a node is being cleared.
	placed   = sim.NewTable[*podInfo]()
	nominees = sim.NewTable[*podInfo]()
	// namespaceLabels has one row, which holds the labels of every namespace.
	namespaceLabels = sim.NewTable[map[string]labels.Set]()
)

func cachedNode(w *sim.World, name string) nodeInfo {
	if info := nodeInfos.At(w, name); info != nil {
		return *info
	}
	return nodeInfo{}
}

func storeNode(w *sim.World, name string, info *nodeInfo) {
	if info.node == nil && len(info.pods) == 0 {
		nodeInfos.Delete(w, name)
	} else {
		nodeInfos.Set(w, name, info)
	}
	enroll(w, name, info)
}

// occupy counts a Pod on its node, in place of what was counted for it before.
func occupy(w *sim.World, p *podInfo) {
	key := api.Key(p.pod)
	var replaced []*podInfo
	if old := placed.At(w, key); old != nil && old.node == p.node {
		replaced = []*podInfo{old}
	} else {
		release(w, key)
	}
	placed.Set(w, key, p)
	storeNode(w, p.node, cachedNode(w, p.node).with([]*podInfo{p}, replaced))
}

// release stops counting a Pod, and returns what was counted, or nil.
func release(w *sim.World, key string) *podInfo {
	p := placed.At(w, key)
	if p != nil {
		placed.Delete(w, key)
		storeNode(w, p.node, cachedNode(w, p.node).with(nil, []*podInfo{p}))
	}
	return p
}

func cacheNamespace(w *sim.World, name string, namespace model.Object) {
	all := map[string]labels.Set{}
	maps.Copy(all, namespaceLabels.At(w, ""))
	if delete(all, name); namespace != nil {
		all[name] = namespace.GetLabels()
	}
	namespaceLabels.Set(w, "", all)
}
