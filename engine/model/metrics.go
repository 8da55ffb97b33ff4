package model

// Usage is CPU in billionths of a core, averaged over a window, and memory in bytes at the window's end.
type Usage struct{ NanoCPU, Memory int64 }

// MilliCPU rounds up, as a Quantity does.
func (u Usage) MilliCPU() int64 { return (u.NanoCPU + 999_999) / 1_000_000 }

// Reading is what metrics-server last measured of a node or a Pod.
type Reading struct {
	At, Window Time
	Usage
	// Containers are the parts of a Pod's usage.
	Containers []ContainerUsage
}

// ContainerUsage is one container of a Reading.
type ContainerUsage struct {
	Name string
	Usage
}

// Point is a value that holds from At until the next point. Where an old part of a series has been thinned,
// Low and High are the extremes that it passed through on the way.
type Point struct {
	At               Time
	Value, Low, High int64
}

// NoValue is the Value of a Point from which on there is nothing to show.
const NoValue = -1

// Trend is a workload's past, or that of all Pods together.
type Trend struct {
	Wanted, Ready []Point
	// CPU is what metrics-server read of its Pods, Requested what those Pods ask for, and Target the use
	// at which its autoscaler would be content. All are in millicores.
	CPU, Requested, Target []Point
}
