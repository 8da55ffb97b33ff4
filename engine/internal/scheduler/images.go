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

// imagesOf gives the size for each name that a node reports, and the bits of the names.
func imagesOf(node *v1.Node) (sizes map[string]int64, bits uint64) {
	if len(node.Status.Images) == 0 {
		return nil, 0
	}
	const largest = 1 << 44
	sizes = map[string]int64{}
	for _, image := range node.Status.Images {
		for _, name := range image.Names {
			sizes[name], bits = min(max(image.SizeBytes, 0), largest), bits|imageBit(name)
		}
	}
	return sizes, bits
}

func imageBit(name string) uint64 { return labelBit("image", name) }

func (n *nodeInfo) sizeOf(image cachedImage) (size int64, cached bool) {
	if n.imageBits&image.bit != 0 {
		size, cached = n.images[image.name]
	}
	return size, cached
}

// cachedImage is one container's image, with the nodes that report it under exactly that name.
type cachedImage struct {
	name        string
	bit         uint64
	size, nodes int64
}

func (c *cycle) cachedImages() (images []cachedImage) {
	for _, container := range slices.Concat(c.pod.Spec.InitContainers, c.pod.Spec.Containers) {
		name := container.Image
		if strings.LastIndex(name, ":") <= strings.LastIndex(name, "/") {
			name += ":latest"
		}
		image := cachedImage{name: name, bit: imageBit(name)}
		for _, n := range c.nodes {
			if size, cached := n.sizeOf(image); cached {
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
			if _, cached := n.sizeOf(image); cached {
				sum += worth(image)
			}
		}
		return min(max(sum, smallImages), full)
	}
	scores := make([]int8, len(nodes))
	if slices.ContainsFunc(images, func(image cachedImage) bool { return image.nodes > 0 }) {
		scores = measureEach[int8](nodes, func(n *nodeInfo) int64 { return shareOf(sumOn(n)-smallImages, full-smallImages) })
	}
	return &rating{scores, func(i int) (findings []finding) {
		size := func(bytes int64) string { return show(v1.ResourceMemory, bytes) }
		for _, image := range images {
			if _, cached := nodes[i].sizeOf(image); cached {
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
