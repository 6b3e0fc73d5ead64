# The chart narrows job="handrail" to its own pods, and links each alarm to its entry in docs/runbook.md.
# critical: posts, pages or referrals are not getting through. warning: look within a working day.
groups:
  - name: handrail-pipeline
    rules:
      - alert: HandrailRoleDown
        # A pod that was never scheduled has no `up` at all, so the roles are listed.
        expr: |
          (
            label_replace(vector(1), "role", "ingest", "", "")
            or label_replace(vector(1), "role", "screen", "", "")
            or label_replace(vector(1), "role", "score", "", "")
            or label_replace(vector(1), "role", "alerts", "", "")
            or label_replace(vector(1), "role", "console", "", "")
          ) unless on (role) up{job="handrail"} == 1
        for: 3m
        labels: {severity: critical}
        annotations: {summary: "No {{ $labels.role }} pod answers."}
      - alert: HandrailRoleRestarting
        expr: max by (role) (changes(process_start_time_seconds{job="handrail"}[30m])) >= 3
        labels: {severity: warning}
        annotations: {summary: "A {{ $labels.role }} pod keeps restarting."}
      - alert: HandrailCanaryMissing
        expr: time() - max by (language) (handrail_canary_timestamp_seconds{job="handrail"}) > 300
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The {{ $labels.language }} canary is not reaching the database."}
      - alert: HandrailPostsWaiting
        expr: max by (stage) (handrail_oldest_waiting_seconds{job="handrail", lane="live"}) > 120
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Live posts have waited minutes for the {{ $labels.stage }} stage."}
      - alert: HandrailBacklogUnknown
        expr: absent(handrail_oldest_waiting_seconds{job="handrail"})
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Nothing can tell how many posts wait in Kafka."}
      - alert: HandrailRetentionAtRisk
        expr: max by (stage, lane) (handrail_retention_used_ratio{job="handrail"}) > 0.25
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Kafka will delete {{ $labels.lane }} posts that {{ $labels.stage }} has not read."}
      - alert: HandrailDeadLetters
        expr: max(handrail_dead_letters_waiting{job="handrail"}) > 0
        labels: {severity: critical}
        annotations: {summary: "Records that a stage could not process wait to be replayed."}
      - alert: HandrailModelFailing
        # increase() misses the step by which a counter first appears.
        expr: |
          count by (stage) (
            increase(handrail_model_failures_total{job="handrail"}[15m]) > 0
            or (handrail_model_failures_total{job="handrail"} > 0 unless handrail_model_failures_total{job="handrail"} offset 15m)
          )
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.stage }} model raised an error on some posts."}
      - alert: HandrailPassRateShift
        # The last hour against the last day, once the hour has 10,000 posts.
        expr: |
          abs(log2(
            (sum(rate(handrail_stage_posts_total{job="handrail", stage="screen", outcome="passed"}[1h]))
              / sum(rate(handrail_stage_posts_total{job="handrail", stage="screen"}[1h])))
            / (sum(rate(handrail_stage_posts_total{job="handrail", stage="screen", outcome="passed"}[1d]))
              / sum(rate(handrail_stage_posts_total{job="handrail", stage="screen"}[1d])))
          )) > 1.6
          and sum(increase(handrail_stage_posts_total{job="handrail", stage="screen"}[1h])) > 10000
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "The share of posts that pass the screen has moved threefold."}
      - alert: HandrailScoreDrift
        # The last hour's mean against the last day's, once the hour has 500 scores.
        expr: |
          abs(log2(
            (sum by (language) (rate(handrail_score_sum{job="handrail"}[1h]))
              / sum by (language) (rate(handrail_score_count{job="handrail"}[1h])))
            / (sum by (language) (rate(handrail_score_sum{job="handrail"}[1d]))
              / sum by (language) (rate(handrail_score_count{job="handrail"}[1d])))
          )) > 1
          and sum by (language) (increase(handrail_score_count{job="handrail"}[1h])) > 500
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "The mean {{ $labels.language }} score has doubled or halved."}

  - name: handrail-sources
    rules:
      - alert: HandrailSourceSilent
        expr: |
          time() - max by (source) (handrail_source_last_success_timestamp_seconds{job="handrail"})
          > max by (source) (handrail_source_silent_after_seconds{job="handrail"})
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Source {{ $labels.source }} cannot be read."}
      - alert: HandrailSourceRefused
        expr: max by (source, state) (handrail_source_state{job="handrail", state=~"unauthorized|quota_spent"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The platform refuses source {{ $labels.source }}: {{ $labels.state }}."}
      - alert: HandrailSourceGap
        # A gap is most often found just after a start, before the first scrape.
        expr: |
          count by (source) (
            increase(handrail_source_gaps_total{job="handrail"}[1h]) > 0
            or (handrail_source_gaps_total{job="handrail"} > 0 unless handrail_source_gaps_total{job="handrail"} offset 1h)
          )
        labels: {severity: warning}
        annotations: {summary: "Source {{ $labels.source }} has a period whose posts could not be read."}
      - alert: HandrailTokenExpiring
        expr: max by (source) (handrail_source_token_expiry_timestamp_seconds{job="handrail"}) - time() < 6 * 3600
        labels: {severity: critical}
        annotations: {summary: "The token of source {{ $labels.source }} ends within six hours."}
      - alert: HandrailDeletionsUnchecked
        expr: time() - max by (source) (handrail_source_last_recheck_timestamp_seconds{job="handrail"}) > 12 * 3600
        labels: {severity: warning}
        annotations: {summary: "Stored posts of source {{ $labels.source }} are not being checked for deletion."}
      - alert: HandrailPushRefused
        expr: |
          count by (reason) (
            increase(handrail_push_refused_total{job="handrail"}[15m]) > 0
            or (handrail_push_refused_total{job="handrail"} > 0 unless handrail_push_refused_total{job="handrail"} offset 15m)
          )
        labels: {severity: warning}
        annotations: {summary: "Pushed posts were refused: {{ $labels.reason }}."}

  - name: handrail-cases
    rules:
      - alert: HandrailCasesOverdue
        expr: max by (priority) (handrail_overdue_cases{job="handrail"}) > 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "Cases of {{ $labels.priority }} priority are well past their deadline."}
      - alert: HandrailPageUnanswered
        expr: max by (kind) (handrail_alarms{job="handrail"}) > 0
        for: 15m
        labels: {severity: critical}
        annotations: {summary: "Nobody has acknowledged Handrail's own {{ $labels.kind }} page."}
      - alert: HandrailNoPageTarget
        expr: max(handrail_page_target_set{job="handrail", role="alerts"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A missed deadline would page nobody."}
      - alert: HandrailDeliveryStuck
        expr: max by (channel) (handrail_oldest_delivery_seconds{job="handrail"}) > 300
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "A {{ $labels.channel }} has been undelivered for five minutes."}
      - alert: HandrailSweepFailing
        # A sweep that has never succeeded has no timestamp, so the sweeps are listed.
        expr: |
          (
            label_replace(vector(1), "sweep", "deadlines", "", "")
            or label_replace(vector(1), "sweep", "outbox", "", "")
            or label_replace(vector(1), "sweep", "metrics", "", "")
            or label_replace(vector(1), "sweep", "retention", "", "")
          ) unless on (sweep) time() - handrail_sweep_timestamp_seconds{job="handrail"} < 180
        for: 3m
        labels: {severity: critical}
        annotations: {summary: "The {{ $labels.sweep }} sweep is not finishing."}
      - alert: HandrailConsoleErrors
        expr: sum(increase(handrail_http_responses_total{job="handrail", status="500"}[10m])) > 5
        labels: {severity: critical}
        annotations: {summary: "The console is answering with errors."}
      - alert: HandrailSignInFailures
        expr: sum(increase(handrail_sign_in_failures_total{job="handrail"}[15m])) > 50
        labels: {severity: warning}
        annotations: {summary: "Many attempts to sign in are failing."}
