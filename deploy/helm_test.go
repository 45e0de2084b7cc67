package deploy_test

import (
	"bytes"
	"errors"
	"io"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

const (
	chart   = "helm/skilltail"
	natsURL = "--set=nats.url=tls://nats:4222"
)

type pod struct {
	Containers []struct {
		Name         string
		Args         []string
		VolumeMounts []struct {
			Name      string
			MountPath string `yaml:"mountPath"`
		} `yaml:"volumeMounts"`
	}
	Volumes []struct {
		Name      string
		Projected struct {
			Sources []struct {
				Secret struct{ Items []struct{ Path string } }
			}
		}
	}
}

// secretFiles returns the paths at which the pod's first container sees Secrets.
func (p pod) secretFiles() (paths []string) {
	for _, mount := range p.Containers[0].VolumeMounts {
		for _, volume := range p.Volumes {
			if volume.Name != mount.Name {
				continue
			}
			for _, source := range volume.Projected.Sources {
				for _, item := range source.Secret.Items {
					paths = append(paths, path.Join(mount.MountPath, item.Path))
				}
			}
		}
	}
	return paths
}

func TestChartRunsRealCommandsOnFilesThatItMounts(t *testing.T) {
	need(t, "helm")
	check := func(wantKinds, wantText, values string) {
		t.Helper()
		run(t, "helm", "lint", "--strict", chart, natsURL, "--set="+values)
		out := run(t, "helm", "template", "test", chart, natsURL, "--set="+values)
		if !bytes.Contains(out, []byte(wantText)) {
			t.Errorf("no %q in:\n%s", wantText, out)
		}
		var kinds []string
		for decoder := yaml.NewDecoder(bytes.NewReader(out)); ; {
			var object struct {
				Kind string
				Spec struct{ Template struct{ Spec pod } }
			}
			if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatal(err)
			}
			kinds = append(kinds, object.Kind)
			pod := object.Spec.Template.Spec
			for _, container := range pod.Containers {
				if container.Name == "nats" {
					continue
				}
				checkCommand(t, container.Args)
				for _, file := range filesIn(container.Args) {
					if !slices.Contains(pod.secretFiles(), file) {
						t.Errorf("%s reads %s, which is not mounted", container.Args[0], file)
					}
				}
			}
		}
		slices.Sort(kinds)
		if got := strings.Join(kinds, " "); got != wantKinds {
			t.Errorf("got %s, want %s", got, wantKinds)
		}
	}
	check("Deployment Deployment Job PersistentVolumeClaim PodDisruptionBudget Service", "--replicas=3", "image.tag=1.2.3")
	check("ConfigMap Deployment PodDisruptionBudget PodDisruptionBudget Service Service StatefulSet", "--nats=tls://test-skilltail-nats:4222",
		"nats.url=,nats.server.enabled=true,serve.enabled=false,migrate.enabled=false")
	check("Deployment", "replicas: 1", "serve.enabled=false,migrate.enabled=false,ingest.replicas=1")
	check("Deployment Deployment Job PodDisruptionBudget Service", "--stream-bytes=50000000000",
		"nats.caSecret=ca,nats.streamBytes=50000000000,migrate.cluster=skilltail,migrate.replicated=true,migrate.retention=400d,"+
			"serve.publicURL=https://skills.example.com,serve.persistence.enabled=false")
}

func TestChartRefusesWrongValues(t *testing.T) {
	need(t, "helm")
	for values, want := range map[string]string{
		"nats.url=":                                "set nats.url",
		"nats.url=tls://user:pass@nats":            "url",
		"ingest.replica=3":                         "replica",
		"nats.server.enabled=true,nats.replicas=1": "3 or more",
		"tokenSecret=":                             "tokenSecret",
		"migrate.retention=soon":                   "retention",
	} {
		out, err := exec.CommandContext(t.Context(), "helm", "template", chart, natsURL, "--set="+values).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: got %v, want an error with %q:\n%s", values, err, want, out)
		}
	}
}

// A chart can read only its own folder, so it holds a copy.
func TestChartHasTheShippedNATSConfiguration(t *testing.T) {
	if read(t, chart+"/files/nats.conf") != read(t, "nats/nats.conf") {
		t.Error("the chart's nats.conf is stale; run make chart")
	}
}
