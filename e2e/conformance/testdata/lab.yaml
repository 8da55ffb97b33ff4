# The lab in which each story is played. The stand-in kubelet gives these images the same behaviour.
version: 1
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}
images:
# These run until a story says with which code to exit, and differ in what they do at SIGTERM.
- name: story/server
  size: 1Mi
  tags: &tags [v1, v2, v3, v4]
  script: trap 'exit 0' TERM; trap 'exit $(cat /tmp/code)' USR1; while true; do sleep 3600 & wait; done
- name: story/task
  size: 1Mi
  tags: *tags
  script: trap 'exit 143' TERM; trap 'exit $(cat /tmp/code)' USR1; while true; do sleep 3600 & wait; done
- name: story/stubborn
  size: 1Mi
  tags: *tags
  script: trap 'exit $(cat /tmp/code)' USR1; while true; do sleep 3600 & wait; done
# A server whose readiness probe fails from the start.
- name: story/unready
  size: 1Mi
  tags: *tags
  script: touch /tmp/unready; trap 'exit 0' TERM; while true; do sleep 3600 & wait; done
- {name: story/succeeds, size: 1Mi, tags: *tags, script: sleep 1}
- {name: story/fails, size: 1Mi, tags: *tags, script: sleep 1; exit 1}
