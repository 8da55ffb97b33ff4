# What Schema says of each field, by Go type: a description, or more of a schema. In the latter, "required" makes the
# field so, "length" asks for a length of time, and "faults" for the name of a fault or one of the words listed.
Scenario:
  version: {description: The version of the format., enum: [1], required: true}
  name: The name by which it is opened. In a served folder, that is by default the file's.
  title: Its title, by language.
  try: A line on what to try, by language. It may have **strong** and `code`.
  seed: {description: "Decides generated names, UIDs, ties and jitter, and picks the variant.", minimum: 0}
  nodes: The nodes, which are Ready at time 0.
  images: The scenario's own images.
  files: Texts by name, for commands, the terminal and the editor.
  commands: Commands, each with the moment at which it is given.
  lesson: Makes the scenario a lesson or a challenge.
  variants: The causes of a challenge. The seed picks one.
  progress: Written by links. How far the learner has come, with an entry for each beat that has begun.
  hidden: Conceals faults, reasons and causes, as an unsolved challenge does. A class sets it to hide a fault.
  breakpoints: Where the clock pauses.
  follow: Step stops only at the steps that this picks.
  start: The moment at which it opens, such as 30s. By default that is before the first step.
  phase: Written by links. How much is shown of a scheduling cycle that ends at start.
  allPhases: Makes Step stop at all ten phases of scheduling.
  digest: Written by links. A fingerprint of the cluster, to tell whether it replays differently.
  digestAt: Written by links. The moment of the digest, if that is not start.
NodeSetup:
  name: {description: The node's name., required: true}
  zone: Its topology.kubernetes.io/zone label.
  cpu: Its cores, as text, such as "8". By default 4.
  memory: Its memory, such as 16Gi. By default 8Gi.
  labels: Further labels.
Image:
  name: {description: "A repository, for all its tags, or a repository with one tag.", required: true}
  tags: The tags that exist. Without any, all do.
  private: A pull needs a pull secret.
  size: Its size, such as 80Mi, which decides how long a pull takes.
  requiredEnv: Variables without which it exits with code 1.
  startup: {description: How long it takes to open its ports and print its logs., length: true}
  ports: The ports on which it listens.
  logs: The lines that it prints when it has started.
  paths: The paths that answer 200, while others get 404. Without any, all do.
  cpu: The CPU that it uses, such as 50m.
  memory: The memory that it uses, such as 64Mi.
  shutdown: {description: How long it takes to exit after SIGTERM., length: true}
  ignoresTerm: It does not exit on SIGTERM.
  script: Run by sh in place of the server, which it can start as "app".
Entry:
  at: When it is given. A bare time such as 45s is scripted, and happens whatever else is done; 45s/2 is part of a recorded history.
  versionFloor: Written by links. Keeps resource versions clear of those that an abandoned future used.
Command:
  apply: Objects to apply as kubectl apply does, but all of them or none.
  file: The name of one of the scenario's files, to apply.
  patch: A strategic merge patch for target.
  delete: The target to delete, such as pod/web.
  gracePeriodSeconds: The grace period of a delete.
  cascade: {description: What a delete does to dependents. By default background., enum: [background, foreground, orphan]}
  drain: The node to drain, such as node/node-1.
  force: Lets a drain take Pods that have no controller.
  deleteEmptyDirData: Lets a drain take Pods that have an emptyDir.
  request: A write as a client of the Kubernetes API makes it.
  fault: {description: A fault to start on target., faults: []}
  cure: {description: "A fault to end on target, or all.", faults: [all]}
  params: The fault's parameters, such as container.
  resize: New allocatable amounts for the node that is the target, by resource.
  scheduler: Replaces the scheduler's settings.
  chaos: Switches chaos on or off.
  exec: Runs a command in the Pod that is the target, or attaches to it.
  input: Types into the session of an exec.
  traffic: Starts, changes or stops the requests to the Service or Ingress that is the target.
  target: kind/name, or kind/namespace/name outside default. In a lesson it may be a query, such as pod?app=web.
Request:
  verb: {description: What is done. A delete with no name takes all that is selected., enum: [create, update, patch, delete], required: true}
  body: An object, a patch or DeleteOptions.
  patchType: {description: The kind of patch., enum: [strategic, merge, json, apply]}
  fieldManager: Who is recorded as the owner of the fields.
  force: Lets a server-side apply take fields from other managers.
  fieldValidation: What an unknown field leads to. Strict, Warn (the default) or Ignore.
Address:
  apiVersion: The group and version, such as apps/v1.
  resource: The plural name, such as deployments.
  namespace: The object's namespace.
  name: The object's name.
  subresource: A subresource, such as scale, status or eviction.
  labelSelector: Selects by labels what is deleted.
  fieldSelector: Selects by fields what is deleted.
SchedulerSettings:
  weights: The weights of score plugins, by name.
  disabled: The plugins that are switched off.
  strategy: {description: How NodeResourcesFit scores., enum: [LeastAllocated, MostAllocated]}
  gang: Turns on the gang plugin.
ChaosSettings:
  "off": Ends the picking of faults. Write this key in quotes.
  every: {description: The mean time between two faults. By default 1m., length: true}
  lasts: {description: The mean time until a fault is cured. By default 45s., length: true}
  faults: The names to pick from. By default those of Pods and nodes.
  seed: Another number gives other picks.
Exec:
  container: By default the Pod's first.
  command: The program and its arguments. Without one, the session attaches.
  stdin: Keeps the input open.
  tty: Has a shell print prompts.
Input:
  session: {description: The session that an exec has opened., required: true}
  text: What is typed.
  end: Closes the input, as Ctrl-D does.
  interrupt: Ctrl-C.
  leave: Hangs up.
Traffic:
  rate: Requests a second. 0 stops them.
  count: The clients stop after so many.
  duration: {description: How long each request keeps its server., length: true}
  timeout: {description: How long a client waits. By default 5s more than duration., length: true}
  port: One of the Service's ports. By default the first.
  host: One of the Ingress's hosts. By default the first.
  path: The path that is asked for.
  from: The target of a Pod whose node and labels the clients have.
  keepAlive: The clients keep their connections.
Breakpoint:
  object: A target. Alone, it picks the steps that change that object or are about it.
  actor: An actor, such as scheduler, kubelet or kubelet/node-1.
  event: The reason of an event, such as FailedScheduling.
  status: A word that a Pod comes to have in kubectl get, or Ready or NotReady.
Lesson:
  minutes: About how long it takes.
  challenge: Hides faults, reasons and causes until the last beat is done or given up.
  shows: The numbers of the course's topics that it shows.
  beats: {description: "Its turns, each of which says something and waits for something.", minItems: 1, required: true}
Beat:
  say: {description: "What it says at the beginning, as Markdown by language.", required: true}
  point: Targets to outline in the picture.
  predict: Answers to the question in say, exactly one of them right. The rest of the beat waits for a choice.
  do: Commands that the lesson gives by itself.
  actions: Moves that are offered as buttons.
  solution: Moves that show on request, and that a test plays.
  hints: Texts that show on request, one at a time.
  until: Conditions that end the beat once all hold. Without any it is done at once.
  speed: How fast "Let it run" plays, such as 20. By default about a sentence a second.
  within: {description: How long a test waits for until. By default 10m., length: true}
  explain: What it says at the end, as Markdown by language.
  evidence: Moves that are offered at the end, to see for oneself.
Choice:
  text: {description: "The answer, as Markdown by language.", required: true}
  right: Marks the right answer.
  when: Conditions that hold at the beat's end if, and only if, this answer is right.
  prints: A regular expression that matches what the beat's lines print if, and only if, this answer is right.
Move:
  run: A line for the terminal.
  prints: A regular expression that a test holds against what the line prints.
  fails: The line is meant to end in an error.
  wait: {description: Lets that much time pass., length: true}
Condition:
  label: Lists the condition for the learner to tick off.
  objects: A target or a query, such as pod?app=web. Counts those that pass where.
  happened: Counts the steps since the beat began that this picks.
  requests: The target of some traffic, whose results must pass where.
  last: {description: Counts only the requests of this last length of time., length: true}
  fault: {description: Counts the active faults of this name., faults: []}
  elapsed: {description: Holds once the beat has lasted so long., length: true}
  where: >-
    Tests by field. Objects have JSONPaths such as .spec.nodeName, and new, ready, status, restarts, running and log; requests have
    served, failed, 5xx and the like. A test is a value, or a text such as ">= 3", "!= Pending" or "~ regexp".
  count: A test of how many there are. By default "> 0".
Variant:
  files: Files that it adds to the scenario's, or replaces.
  commands: Commands that it adds to the scenario's.
  hints: Hints that it adds to the last beat.
  solution: Moves that come before the last beat's own solution.
  explain: Replaces the last beat's explanation.
Progress:
  began: The moment at which the beat began.
  answer: The answer that was chosen, counting from 1.
  hints: How many hints have been asked for.
  revealed: The solution has been shown.
  done: The beat is done.
