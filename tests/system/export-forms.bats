# export --pmus-only and --no-links.
load helpers

@test "--pmus-only keeps every PMU as it is, and nothing else" {
	pmufs export wire-speed whole
	pmufs export wire-speed small --pmus-only
	assert_equal "$(ls small/bus/event_source/devices)" "$(ls whole/bus/event_source/devices)"
	for pmu in small/bus/event_source/devices/*; do
		diff -r --no-dereference "$pmu/" "whole/${pmu#small/}/"
	done
	assert [ ! -e small/devices/system/cpu ]
	assert_equal "$(find small -xtype l)" ''
}

@test "perf lists the same events in every form" {
	pmufs export zen4 whole
	pmufs export zen4 small --pmus-only
	pmufs export zen4 flat --pmus-only --no-links
	run -0 env SYSFS_PATH=whole perf list pmu
	assert_output --partial cpu/instructions/
	assert_output "$(SYSFS_PATH=small perf list pmu)"
	assert_output "$(SYSFS_PATH=flat perf list pmu)"
}

@test "--no-links copies what a link leads to, and drops the links that can't be copied" {
	cat >m.ini <<-END
		[pmu box]
		path = pci0000:00/box
		format/event = config:0-7
		./same = !link format
		./dangling = !link nowhere
		./loop = !link loop
		./up = !link ..
	END
	pmufs export m.ini sys --no-links
	assert_equal "$(find sys -type l)" ''
	assert_equal "$(cat sys/bus/event_source/devices/box/{format,same}/event)" $'config:0-7\nconfig:0-7'
	assert [ -f sys/devices/system/cpu/online ]
	run -1 grep -x 'dangling\|loop\|up\|subsystem' <(ls sys/bus/event_source/devices/box)

	pmufs export m.ini sys --no-links --pmus-only
	assert_equal "$(find sys -name '*:*')" ''
	assert [ -f sys/bus/event_source/devices/box/type ]
}

@test "the forms go with --root and with archives" {
	pmufs export zen4 small.tar --root --pmus-only --no-links
	run -0 tar -tvf small.tar
	assert_line --regexp ' (\./)?sys/bus/event_source/devices/cpu/format/event$'
	refute_line --regexp '^l|proc/'
}
