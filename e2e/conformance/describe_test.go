package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// unseen are the fields that no look compares, at any depth.
var unseen = []string{
	// Each cluster has its own.
	"uid", "resourceVersion", "managedFields", "creationTimestamp", "lastTransitionTime", "lastUpdateTime", "lastProbeTime", "lastHeartbeatTime", "timeAdded",
	// The story wrote them, and what is made from them is compared.
	"template", "jobTemplate", "volumeClaimTemplates", "data", "namespace", "apiVersion",
	// kubestep does not write it.
	"endpoints.kubernetes.io/last-change-trigger-time",
}

// sets are the lists whose order means nothing.
var sets = []string{"endpoints", "subsets", "addresses", "notReadyAddresses", "ports", "taints"}

// describe gives the lines that are compared of an object, each with a topic before its colon.
func (p *player) describe(o object) (lines []string) {
	fields := o.DeepCopy().Object
	metadata, spec, status := part(fields, "metadata"), part(fields, "spec"), part(fields, "status")
	conditions, _ := status["conditions"].([]any)
	for _, key := range []string{"kind", "metadata", "status"} {
		delete(fields, key)
	}
	delete(metadata, "name")
	delete(status, "conditions")
	switch o.GetKind() {
	case "Pod":
		fields["spec"], status, conditions = podParts(spec, status, conditions)
	case "Node":
		metadata, status, fields["spec"] = nil, nil, only(spec, "taints", "unschedulable")
	case "EndpointSlice":
		delete(metadata, "generation") // it tells in how many batches the news came
	}
	for _, key := range []string{"labels", "annotations", "ownerReferences"} {
		fields[key] = metadata[key]
		delete(metadata, key)
	}
	fields["metadata"], fields["status"] = metadata, status
	for _, condition := range conditions {
		condition := condition.(tree)
		fields[fmt.Sprint("condition ", condition["type"])] = condition
		delete(condition, "type")
	}
	for _, topic := range slices.Sorted(maps.Keys(fields)) {
		if text := p.render(topic, fields[topic]); text != "" && text != "{}" && !slices.Contains(unseen, topic) {
			lines = append(lines, topic+": "+text)
		}
	}
	return append([]string{}, lines...)
}

// podParts keeps what controllers and the scheduler write of a Pod, and of the kubelet's part what controllers go by.
func podParts(spec, status tree, conditions []any) (keptSpec, keptStatus tree, keptConditions []any) {
	keptSpec = only(spec, "nodeName", "hostname", "subdomain", "affinity")
	keptSpec["container"] = only(spec["containers"].([]any)[0].(tree), "image", "env")
	keptSpec["tolerations"] = without(spec["tolerations"], func(t tree) bool { return t["tolerationSeconds"] == int64(300) })
	keptSpec["volumes"] = without(spec["volumes"], func(volume tree) bool { return volume["projected"] != nil })
	for _, condition := range conditions {
		switch c := condition.(tree); {
		case c["type"] == "Ready":
			keptConditions = append(keptConditions, only(c, "type", "status"))
		case c["type"] == "DisruptionTarget", c["type"] == "PodScheduled" && c["status"] == "False":
			keptConditions = append(keptConditions, only(c, "type", "status", "reason", "message"))
		}
	}
	return keptSpec, only(status, "phase"), keptConditions
}

func part(fields tree, key string) tree {
	found, _ := fields[key].(tree)
	return found
}

func only(fields tree, keys ...string) tree {
	kept := tree{}
	for _, key := range keys {
		kept[key] = fields[key]
	}
	return kept
}

func without(list any, drop func(tree) bool) []any {
	items, _ := list.([]any)
	return slices.DeleteFunc(items, func(item any) bool { return drop(item.(tree)) })
}

// render writes a value on one line, masked. It is empty for null and for an empty list.
func (p *player) render(key string, value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return ""
	case tree:
		for key, field := range value {
			if text := p.render(key, field); text != "" && !slices.Contains(unseen, key) {
				parts = append(parts, p.masks.apply(key)+"="+text)
			}
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, " ") + "}"
	case []any:
		for _, item := range value {
			parts = append(parts, p.render(key, item))
		}
		if slices.Contains(sets, key) {
			slices.Sort(parts)
		}
		if parts == nil {
			return ""
		}
		return "[" + strings.Join(parts, " ") + "]"
	case string:
		if value == "" || strings.Contains(value, " ") {
			return strconv.Quote(p.masks.apply(value))
		}
		return p.masks.apply(value)
	}
	return fmt.Sprint(value)
}

// masks put the same words for what two clusters cannot have alike.
type masks struct {
	story story
	// hashes has, for each template's hash, the tag of its image.
	hashes map[string]string
	// minute is what the times of CronJobs count from.
	minute time.Time
}

var (
	randomSuffix = regexp.MustCompile(`-[bcdfghjklmnpqrstvwxz2456789]{5}\b`)
	uid          = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	address      = regexp.MustCompile(`\b10\.(96|244)\.\d+\.\d+`)
	timestamp    = regexp.MustCompile(`20\d\d-\d\d-\d\dT[\d:.]+(Z|\+[\d:]+)`)
	minuteSuffix = regexp.MustCompile(`-\d{8}\b`)
	schedule     = regexp.MustCompile(`^\d+ (\d+|\*) \* \* \*$`)
	usualPlace   = regexp.MustCompile(`\b(node|zone)-[123abc]\b`)
	unknownHash  = regexp.MustCompile(`-[4-9bcdf]{8,10}\b`)
	imageTag     = regexp.MustCompile(`story/\w+:(\w+)`)
)

func (m masks) learn(objects []object) {
	for _, o := range objects {
		labels := o.GetLabels()
		hash := cmp.Or(labels["pod-template-hash"], labels["controller.kubernetes.io/hash"], labels["controller-revision-hash"])
		if hash = hash[strings.LastIndex(hash, "-")+1:]; hash == "" || m.hashes[hash] != "" {
			continue
		}
		m.hashes[hash] = "(" + string(imageTag.FindSubmatch(encode(o.Object))[1]) + ")"
		if strings.Contains(string(encode(o.Object)), "restartedAt") {
			m.hashes[hash] += "(restarted)"
		}
	}
}

func (m masks) apply(text string) string {
	for hash, tag := range m.hashes {
		text = strings.ReplaceAll(text, hash, tag)
	}
	text = uid.ReplaceAllString(strings.ReplaceAll(text, m.story.name, "$ns"), "UID")
	text = address.ReplaceAllString(randomSuffix.ReplaceAllString(text, "-*"), "IP")
	if !m.story.Placed {
		text = usualPlace.ReplaceAllString(text, "$1-?")
	}
	text = minuteSuffix.ReplaceAllStringFunc(schedule.ReplaceAllString(text, "SCHEDULE"), func(suffix string) string {
		minute, _ := strconv.ParseInt(suffix[1:], 10, 64)
		return fmt.Sprintf("-(minute%+d)", minute-m.minute.Unix()/60)
	})
	text = unknownHash.ReplaceAllString(text, "-(hash)")
	return timestamp.ReplaceAllStringFunc(text, func(stamp string) string {
		if _, offset, zoned := strings.Cut(stamp, "+"); zoned {
			return "TIME+" + offset
		}
		return "TIME"
	})
}
