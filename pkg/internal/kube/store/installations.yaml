---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: installations.hopwise.dev
spec:
  group: hopwise.dev
  names:
    categories:
    - hopwise
    kind: Installation
    listKind: InstallationList
    plural: installations
    singular: installation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.product
      name: Product
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.target
      name: Target
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          Installation is what a cluster stores about one entry of its cluster file.
          Deleting it deletes nothing else.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: InstallationSpec steers an upgrade. What to run is said in
              git alone.
            properties:
              approved:
                description: Approved lists the IDs of approvals that were given and
                  are not yet used. Hopwise's own end in @ and a digest of what was
                  shown.
                items:
                  type: string
                type: array
              commands:
                description: Commands has the latest of the hopwise commands that
                  changed this spec, oldest first.
                items:
                  description: AuditEntry is one act of a person.
                  properties:
                    by:
                      description: By is who did it. It is empty if that is not known.
                      type: string
                    commit:
                      description: Commit is the first one that Hopwise saw with the
                        change, if it came from git.
                      type: string
                    generation:
                      description: Generation is that of the spec that a command made.
                      format: int64
                      type: integer
                    how:
                      description: How says how that is known.
                      type: string
                    id:
                      description: ID is the approval's.
                      type: string
                    kind:
                      description: Kind is approve, withdraw, pause, resume or retry.
                      type: string
                    time:
                      description: Time is when the command ran, or else when Hopwise
                        first saw the change.
                      format: date-time
                      type: string
                  required:
                  - how
                  - kind
                  - time
                  type: object
                type: array
              paused:
                description: Paused stops every write to the product's objects.
                type: boolean
              product:
                description: Product is the catalog's name for what is installed.
                type: string
              retry:
                description: Retry is raised by one to try a failure again.
                format: int64
                type: integer
            type: object
          status:
            default:
              observedGeneration: -1
            description: InstallationStatus says what runs, what waits and what happened.
            properties:
              approvals:
                description: Approvals lists the IDs of the approvals that are awaited.
                items:
                  type: string
                type: array
              audit:
                description: Audit has the latest approvals, pauses, resumes and retries
                  that no hopwise command gave, oldest first.
                items:
                  description: AuditEntry is one act of a person.
                  properties:
                    by:
                      description: By is who did it. It is empty if that is not known.
                      type: string
                    commit:
                      description: Commit is the first one that Hopwise saw with the
                        change, if it came from git.
                      type: string
                    generation:
                      description: Generation is that of the spec that a command made.
                      format: int64
                      type: integer
                    how:
                      description: How says how that is known.
                      type: string
                    id:
                      description: ID is the approval's.
                      type: string
                    kind:
                      description: Kind is approve, withdraw, pause, resume or retry.
                      type: string
                    time:
                      description: Time is when the command ran, or else when Hopwise
                        first saw the change.
                      format: date-time
                      type: string
                  required:
                  - how
                  - kind
                  - time
                  type: object
                type: array
              cluster:
                description: Cluster is the name of the cluster file that the installation
                  follows.
                type: string
              commit:
                description: Commit is the one that the status answers.
                type: string
              conditions:
                description: Conditions are Ready, Reconciling and Stalled, and Degraded
                  while the release at Version is unhealthy.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              degraded:
                description: Degraded is set if the release at Version is unhealthy,
                  while the next hop waits to begin.
                type: boolean
              digest:
                description: Digest stands for the content of the release at Version.
                type: string
              given:
                description: Given lists the IDs of the approvals that are given,
                  and not yet used up.
                items:
                  type: string
                type: array
              history:
                description: History has the latest events, oldest first.
                items:
                  description: HistoryEntry is the outcome of one hop.
                  properties:
                    commit:
                      description: Commit is the one that the hop was last rendered
                        from.
                      type: string
                    created:
                      description: Created names the objects that its create actions
                        made.
                      items:
                        type: string
                      type: array
                    from:
                      description: From is the version at the hop's start.
                      type: string
                    kind:
                      description: Kind is install, adopt, upgrade, change, refresh,
                        catch-up, downgrade, rollback or uninstall.
                      type: string
                    message:
                      description: Message is the hop's reason, or the cause of its
                        failure.
                      type: string
                    result:
                      description: Result is Done, Failed or Replaced.
                      type: string
                    started:
                      description: Started is when the hop began.
                      format: date-time
                      type: string
                    time:
                      description: Time is when the outcome was reached.
                      format: date-time
                      type: string
                    to:
                      description: To is the version that the hop was going to.
                      type: string
                  required:
                  - kind
                  - result
                  - started
                  - time
                  type: object
                type: array
              hopsDone:
                description: HopsDone counts the upgrades since the installation was
                  last at rest.
                type: integer
              inHop:
                description: InHop is set while a hop is under way.
                type: boolean
              message:
                description: Message says what is awaited or wrong, and what to do
                  about it.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  the status answers.
                format: int64
                type: integer
              outbox:
                description: Outbox is set if the cluster file has notify.
                properties:
                  approvals:
                    description: Approvals are the approvals that the events have
                      asked for.
                    items:
                      type: string
                    type: array
                  cluster:
                    description: Cluster is the cluster file's name.
                    type: string
                  events:
                    description: Events has the latest, oldest first, whether they
                      have been sent or not.
                    items:
                      description: Event is one thing to tell.
                      properties:
                        command:
                          description: Command ends the wait, or tells more.
                          type: string
                        commit:
                          description: Commit is the commit at that time.
                          type: string
                        hop:
                          description: Hop is the kind of hop that has started or
                            finished, as in the history.
                          type: string
                        kind:
                          description: Kind is one of the words of a notification's
                            events.
                          type: string
                        message:
                          type: string
                        number:
                          description: Number counts the installation's events.
                          format: int64
                          type: integer
                        target:
                          description: Target is the wanted version at that time.
                          type: string
                        time:
                          format: date-time
                          type: string
                        to:
                          description: To names the Secret of each receiver that wants
                            it.
                          items:
                            type: string
                          type: array
                        version:
                          description: Version is the installed version at that time.
                          type: string
                      required:
                      - kind
                      - number
                      - time
                      - to
                      type: object
                    type: array
                  hop:
                    description: Hop is the hop that the events have told of, so that
                      none is repeated.
                    type: string
                  receivers:
                    description: Receivers are the cluster file's notify, as it could
                      last be read.
                    items:
                      description: Notification is one receiver of events.
                      properties:
                        events:
                          description: 'Events lists any of approval, started, finished,
                            failed, blocked, degraded and recovered. Default: all
                            but started.'
                          items:
                            type: string
                          type: array
                        secret:
                          description: Secret is in the state namespace. It has address
                            and, for generic, may have a token to sign with.
                          type: string
                        type:
                          description: Type is slack, msteams or generic.
                          type: string
                      required:
                      - secret
                      - type
                      type: object
                    type: array
                  trouble:
                    description: Trouble is the trouble that the events have told
                      of.
                    type: string
                type: object
              path:
                description: Path lists the hops that remain, starting with one that
                  is under way.
                items:
                  type: string
                type: array
              phase:
                description: Phase is Ready, Upgrading, Waiting, Blocked, Failed,
                  Degraded or Uninstalled.
                type: string
              record:
                description: Record names the Secrets that hold the rest of the record.
                properties:
                  format:
                    description: Format is the number of the stored format. A Hopwise
                      refuses one that is newer than its own.
                    type: integer
                  installed:
                    description: Installed holds the rendered release of the recorded
                      version.
                    items:
                      type: string
                    type: array
                  inventory:
                    description: Inventory holds the objects that the installation
                      owns.
                    items:
                      type: string
                    type: array
                  journal:
                    description: Journal holds the progress of the hop under way.
                    items:
                      type: string
                    type: array
                  target:
                    description: Target holds the rendered release of the hop under
                      way.
                    items:
                      type: string
                    type: array
                required:
                - format
                type: object
              remedies:
                description: Remedies has the commands that would end the wait or
                  the trouble.
                items:
                  description: Remedy is a command that a person can run.
                  properties:
                    command:
                      description: Command has the program and its arguments, with
                        no quoting.
                      items:
                        type: string
                      type: array
                    purpose:
                      description: Purpose says what it is for.
                      type: string
                    shown:
                      description: Shown is a digest of the change that the command
                        approves, for one of Hopwise's own approvals.
                      type: string
                  required:
                  - command
                  - purpose
                  type: object
                type: array
              rendering:
                description: Rendering stands for the rendered release that Running
                  is about.
                type: string
              running:
                description: Running is the content of the hop under way, or else
                  of the release at Version.
                properties:
                  entries:
                    additionalProperties:
                      type: string
                    description: Entries stands, by file, for the entry as the cluster
                      file and each file that it extends give it.
                    type: object
                  files:
                    description: Files stands for the release's spec, and every file
                      that rendering reads for it.
                    type: string
                  version:
                    description: Version is the release's.
                    type: string
                required:
                - version
                type: object
              setbacks:
                description: Setbacks has the latest setbacks, oldest first.
                items:
                  description: Setback is a content that went wrong for an installation.
                    Promotion does not try it again by itself.
                  properties:
                    entries:
                      additionalProperties:
                        type: string
                      description: Entries stands, by file, for the entry as the cluster
                        file and each file that it extends give it.
                      type: object
                    files:
                      description: Files stands for the release's spec, and every
                        file that rendering reads for it.
                      type: string
                    kind:
                      description: Kind is failed, reverted or left.
                      type: string
                    version:
                      description: Version is the release's.
                      type: string
                  required:
                  - kind
                  - version
                  type: object
                type: array
              since:
                description: Since is when the phase began.
                format: date-time
                type: string
              soaks:
                description: Soaks has the latest spans of time for which the installation
                  was Ready, oldest first.
                items:
                  description: Soak is a span of time for which an installation was
                    Ready with one content, without a break.
                  properties:
                    broken:
                      description: Broken is set if the installation was then Degraded
                        at this release.
                      type: boolean
                    digest:
                      description: Digest stands for the whole content.
                      type: string
                    entries:
                      additionalProperties:
                        type: string
                      description: Entries stands, by file, for the entry.
                      type: object
                    files:
                      description: Files stands for the release's files.
                      type: string
                    since:
                      description: Since is when the span began.
                      format: date-time
                      type: string
                    until:
                      description: Until is when it ended. It is not set while the
                        span lasts.
                      format: date-time
                      type: string
                    version:
                      description: Version is the release's.
                      type: string
                  required:
                  - since
                  - version
                  type: object
                type: array
              steering:
                description: Steering is what Audit was last compared with.
                properties:
                  approved:
                    description: Approved has the approvals in the spec.
                    items:
                      type: string
                    type: array
                  approvedInGit:
                    description: ApprovedInGit has the approvals in the cluster file.
                    items:
                      type: string
                    type: array
                  paused:
                    description: Paused is as in the spec.
                    type: boolean
                  pausedInGit:
                    description: PausedInGit is as in the cluster file.
                    type: boolean
                  retry:
                    description: Retry is as in the spec.
                    format: int64
                    type: integer
                type: object
              steps:
                description: Steps lists those that the hop under way has done.
                items:
                  type: string
                type: array
              target:
                description: Target is the version that git asks for.
                type: string
              unitCount:
                description: UnitCount counts those units, with any that Units leaves
                  out.
                type: integer
              units:
                description: Units shows the rollout under way, or the units that
                  are behind.
                items:
                  description: UnitStatus is one unit of a rollout.
                  properties:
                    message:
                      description: Message says what the unit waits for.
                      type: string
                    name:
                      description: Name is the unit's, as defer and hold take it.
                      type: string
                    state:
                      description: State is Pending, Deferred, Held, Changing, Failed
                        or Done.
                      type: string
                    version:
                      description: Version is the release that the unit has, where
                        it is a component's.
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
              until:
                description: Until is when that wait ends by itself, if that is known.
                format: date-time
                type: string
              upgrades:
                description: Upgrades has the latest upgrades, oldest first.
                items:
                  description: Upgrade says what an installation ran when it was upgraded
                    to a release.
                  properties:
                    actions:
                      additionalProperties:
                        type: string
                      description: Actions stands, by step, for each of the release's
                        actions as it was when it ran.
                      type: object
                    done:
                      description: Done is set once the upgrade has ended well.
                      type: boolean
                    files:
                      description: Files stands for the release as it last ran.
                      type: string
                    own:
                      description: Own stands for the part of the release that other
                        releases do not share.
                      type: string
                    version:
                      description: Version is the release's.
                      type: string
                  required:
                  - files
                  - own
                  - version
                  type: object
                type: array
              version:
                description: Version is the last one whose steps were all done.
                type: string
              waitingFor:
                description: WaitingFor is approval, condition, window, unit, product,
                  job, resume or commit.
                type: string
              wanted:
                description: Wanted is the content of the target. It and the next
                  six fields are set only if the cluster reports.
                properties:
                  entries:
                    additionalProperties:
                      type: string
                    description: Entries stands, by file, for the entry as the cluster
                      file and each file that it extends give it.
                    type: object
                  files:
                    description: Files stands for the release's spec, and every file
                      that rendering reads for it.
                    type: string
                  version:
                    description: Version is the release's.
                    type: string
                required:
                - version
                type: object
              warnings:
                description: Warnings are worth knowing, and stop nothing.
                items:
                  type: string
                type: array
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
