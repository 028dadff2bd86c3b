package example

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// readPMUType stands for the code under test.
func readPMUType(sysfs, pmu string) (int, error) {
	text, err := os.ReadFile(filepath.Join(sysfs, "bus/event_source/devices", pmu, "type"))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(text)))
}

func pmufs(t *testing.T, arguments ...string) []byte {
	t.Helper()
	command := exec.Command("pmufs", arguments...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("pmufs %v: %v", arguments, err)
	}
	return output
}

func TestFindsBothCorePMUs(t *testing.T) {
	sysfs := filepath.Join(t.TempDir(), "sys")
	pmufs(t, "export", "alder-lake", sysfs)

	var wanted []struct {
		PMU  string
		Type int
	}
	encodings := pmufs(t, "encode", "--json", "alder-lake", "cpu_core/event=1/", "cpu_atom/event=1/")
	if err := json.Unmarshal(encodings, &wanted); err != nil || len(wanted) != 2 {
		t.Fatalf("%s: %v", encodings, err)
	}
	for _, want := range wanted {
		if got, err := readPMUType(sysfs, want.PMU); err != nil || got != want.Type {
			t.Errorf("%s: got %d (%v), want %d", want.PMU, got, err, want.Type)
		}
	}
}

// Code that names /sys itself needs no change under: go test -exec "pmufs run alder-lake --"
func TestReadsTheRealPath(t *testing.T) {
	if _, err := os.Stat("/sys/bus/event_source/devices/cpu_atom"); err != nil {
		t.Skip("this is no hybrid machine")
	}
	if got, err := readPMUType("/sys", "cpu_core"); err != nil || got != 4 {
		t.Errorf("got %d (%v), want PERF_TYPE_RAW", got, err)
	}
}
