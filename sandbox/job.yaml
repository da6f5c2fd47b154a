# One plan over many repositories, one pod for each. docs/deployment.md has the steps. Set the lines marked "yours".
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: loa-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 20Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: loa-batch # yours: a new name starts afresh, and an old one goes on
spec:
  completionMode: Indexed
  completions: 2 # yours: the number of entries in repositories.txt
  parallelism: 2 # yours: what the model server can serve at once
  backoffLimitPerIndex: 3
  # Two pods never work in one folder: the next starts only when the last has gone.
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget, status: "True" }]
      - action: FailIndex
        onExitCodes: { operator: In, values: [1] }
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Or each new pod would open up the modes of .loa/ and of Loa's trust records.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      # Cloning has a container to itself, so that the model's commands never see git's credentials.
      initContainers:
        - name: clone
          image: &image loa-job # yours: built from the Dockerfile, and pushed where the cluster can pull it
          command: [loa-job, clone]
          securityContext: &unprivileged
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          env:
            - &job {
                name: JOB_NAME,
                valueFrom: { fieldRef: { fieldPath: "metadata.labels['batch.kubernetes.io/job-name']" } },
              }
            - &index {
                name: JOB_COMPLETION_INDEX,
                valueFrom:
                  { fieldRef: { fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']" } },
              }
            - { name: BATCH, value: /batch }
            - { name: DATA, value: /data }
            - { name: GIT_CONFIG_GLOBAL, value: /git/config }
          volumeMounts:
            - &batch { name: batch, mountPath: /batch, readOnly: true }
            - &data { name: data, mountPath: /data, subPathExpr: $(JOB_NAME)/$(JOB_COMPLETION_INDEX) }
            - &tmp { name: tmp, mountPath: /tmp }
            - { name: git, mountPath: /git, readOnly: true }
      containers:
        - name: loa
          image: *image
          command: [loa-job, run]
          securityContext: *unprivileged
          envFrom:
            - secretRef: { name: loa-settings }
          env:
            - *job
            - *index
            - { name: BATCH, value: /batch }
            - { name: DATA, value: /data }
          volumeMounts: [*batch, *data, *tmp]
          resources:
            requests: { cpu: 500m, memory: 1Gi } # yours: mostly what the project's tests need
      volumes:
        - { name: batch, configMap: { name: loa-batch } }
        - { name: data, persistentVolumeClaim: { claimName: loa-data } }
        - { name: git, secret: { secretName: loa-git, optional: true } }
        - { name: tmp, emptyDir: {} }
