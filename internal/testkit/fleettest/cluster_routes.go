package fleettest

// routes holds the links between a cluster's nodes.
type routes struct {
	// links is keyed by the node that dials, and the one that it reaches.
	links map[[2]*natsNode]*Link
	// Nothing listens at deadEnd. Nodes pass each other's addresses on, and
	// would use them to get round a cut, so each gives this one as its own.
	deadEnd string
}

func (c *Cluster) proxyRoutes() *routes {
	r := &routes{links: map[[2]*natsNode]*Link{}, deadEnd: freeAddresses(c.t, 1)[0]}
	for _, from := range c.nodes {
		for _, to := range c.nodes {
			if from != to {
				r.links[[2]*natsNode{from, to}] = NewLink(c.t, to.route)
			}
		}
	}
	return r
}

func (c *Cluster) routeAddress(from, to *natsNode) string {
	if c.routes == nil || from == to {
		return to.route
	}
	return c.routes.links[[2]*natsNode{from, to}].Address()
}

// Cut harms the links between node i and each of the others, while clients
// still reach them all. It needs Setup.Cuttable. It returns nil if all those
// links are harmed already.
func (c *Cluster) Cut(harm Harm, i int, others ...int) (mend func()) {
	var mends []func()
	for _, j := range others {
		for _, ends := range [][2]*natsNode{{c.nodes[i], c.nodes[j]}, {c.nodes[j], c.nodes[i]}} {
			if mendLink := c.routes.links[ends].Suffer(harm); mendLink != nil {
				mends = append(mends, mendLink)
			}
		}
	}
	if mends == nil {
		return nil
	}
	return func() {
		for _, mendLink := range mends {
			mendLink()
		}
	}
}

// Peers returns how many other nodes node i has a route to.
func (c *Cluster) Peers(i int) int {
	c.t.Helper()
	var state struct {
		Routes []struct {
			Name string `json:"remote_name"`
		}
	}
	c.await("a node to list its routes", func() bool { return c.nodes[i].get("/routez", &state) })
	names := map[string]bool{}
	for _, route := range state.Routes {
		names[route.Name] = true
	}
	delete(names, "") // one that is still shaking hands
	return len(names)
}
