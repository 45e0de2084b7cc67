package policy

// The layers of a policy, lowest first.
const (
	UserLayer = iota
	RepoLayer
	OrgLayer
	// A centre pushes these two.
	EveryoneLayer
	TeamLayer
	layerCount
)

// Layers holds the files that a policy is merged from, and nil for each that is not there.
type Layers [layerCount]*Policy

// Versions holds the fingerprint of each layer, and "" for each that is not there.
type Versions [layerCount]string

// Merge returns the policy that the layers make together.
func (l Layers) Merge() *Policy {
	merged := merge(l[UserLayer], l[RepoLayer], l[OrgLayer:]...)
	merged.Layers = l
	return merged
}

// Versions identifies the layers.
func (l Layers) Versions() (versions Versions) {
	for i, file := range l {
		if file != nil {
			versions[i] = file.Fingerprint
		}
	}
	return versions
}

// AddsTo reports whether a layer is new or was edited since earlier. One that
// has only gone adds nothing.
func (v Versions) AddsTo(earlier Versions) bool {
	for i, version := range v {
		if version != "" && version != earlier[i] {
			return true
		}
	}
	return false
}
