package scheduler

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/kubestep/kubestep/engine/internal/sim"
)

// Cached images score nothing up to smallImages, and in full from largeImage for each container.
const (
	smallImages = 23 * mebi
	largeImage  = 1000 * mebi
)

func imagesOf(node *v1.Node) map[string]int64 {
	if len(node.Status.Images) == 0 {
		return nil
	}
	const largest = 1 << 44
	sizes := map[string]int64{}
	for _, image := range node.Status.Images {
		for _, name := range image.Names {
			sizes[name] = min(max(image.SizeBytes, 0), largest)
		}
	}
	return sizes
}

// cachedImage is one container's image, with the nodes that report it under exactly that name.
type cachedImage struct {
	name        string
	size, nodes int64
}

func (c *cycle) cachedImages() (images []cachedImage) {
	for _, container := range slices.Concat(c.pod.Spec.InitContainers, c.pod.Spec.Containers) {
		image := cachedImage{name: container.Image}
		if strings.LastIndex(image.name, ":") <= strings.LastIndex(image.name, "/") {
			image.name += ":latest"
		}
		for _, n := range c.nodes {
			if size, cached := n.images[image.name]; cached {
				image.size, image.nodes = size, image.nodes+1
			}
		}
		images = append(images, image)
	}
	return images
}

// scoreImages prefers nodes that have the Pod's images. A rare image counts for less, or its one node would draw every Pod.
func scoreImages(c *cycle, nodes []*nodeInfo) *rating {
	images := c.cachedImages()
	full := largeImage * int64(len(images))
	worth := func(image cachedImage) int64 {
		return int64(float64(image.size) * (float64(image.nodes) / float64(len(c.nodes))))
	}
	sumOn := func(n *nodeInfo) (sum int64) {
		for _, image := range images {
			if _, cached := n.images[image.name]; cached {
				sum += worth(image)
			}
		}
		return min(max(sum, smallImages), full)
	}
	scores := scoreEach(nodes, func(n *nodeInfo) int64 { return shareOf(sumOn(n)-smallImages, full-smallImages) })
	return &rating{scores, func(i int) (findings []finding) {
		size := func(bytes int64) string { return show(v1.ResourceMemory, bytes) }
		for _, image := range images {
			if _, cached := nodes[i].images[image.name]; cached {
				findings = append(findings, note("math.image", "image", image.name, "size", size(image.size),
					"having", sim.Number(image.nodes), "nodes", sim.Number(len(c.nodes)), "worth", size(worth(image))))
			} else if long := longName(nodes[i], image.name); long != "" {
				findings = append(findings, note("math.image.misnamed", "image", image.name, "reported", long))
			} else {
				findings = append(findings, note("math.image.absent", "image", image.name))
			}
		}
		return append(findings, note("math.images", "sum", size(sumOn(nodes[i])), "least", size(smallImages), "most", size(full), "score", sim.Number(scores[i])))
	}}
}

// longName is the name under which a node reports an image of Docker Hub that the Pod names in short, or "".
func longName(n *nodeInfo, image string) string {
	for _, prefix := range []string{"docker.io/", "docker.io/library/"} {
		if _, cached := n.images[prefix+image]; cached {
			return prefix + image
		}
	}
	return ""
}
