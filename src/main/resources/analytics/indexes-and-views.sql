CREATE INDEX analytics_events_ts_idx ON analytics_events (ts);
CREATE INDEX analytics_events_event_ts_idx ON analytics_events (event, ts);
CREATE INDEX analytics_events_repo_issue_idx ON analytics_events (repo, issue);
CREATE INDEX analytics_events_stage_idx ON analytics_events (stage) WHERE stage IS NOT NULL;
CREATE INDEX analytics_events_agent_exit_idx ON analytics_events (repo, ts DESC) WHERE event = 'agent_exit';
CREATE INDEX analytics_events_stage_enter_idx ON analytics_events (repo, ts DESC) WHERE event = 'stage_enter';
CREATE INDEX analytics_events_event_repo_stage_ts_idx ON analytics_events (event, repo, stage, ts);

CREATE VIEW analytics_agent_runs AS
SELECT id, ts, repo, issue, stage, agent_role, backend, agent_spec, resume_session_id, session_id, review_round,
    CASE
        WHEN review_round <= 0 THEN '0'
        WHEN review_round <= 2 THEN review_round::text
        WHEN review_round <= 5 THEN '3-5'
        WHEN review_round > 5 THEN '6+'
    END AS review_round_bucket,
    retry_count, duration_s, exit_code, timed_out,
    exit_code <> 0 AS failed,
    input_tokens, output_tokens, cached_tokens, cache_read_tokens, cache_write_tokens,
    coalesce(input_tokens, 0) + coalesce(output_tokens, 0) AS total_tokens,
    coalesce(cached_tokens, 0) + coalesce(cache_read_tokens, 0) + coalesce(cache_write_tokens, 0) AS total_cache_tokens,
    models,
    coalesce(models ->> 0, 'unknown') AS model,
    turns, cost_usd,
    cost_usd IS NOT NULL AS has_cost,
    cost_source
FROM analytics_events
WHERE event = 'agent_exit';

-- Filled by the refresh that follows each sync.
CREATE MATERIALIZED VIEW analytics_daily_rollup AS
SELECT (ts AT TIME ZONE 'UTC')::date AS day, repo, issue, event, stage, backend, cost_source,
    sum(input_tokens) AS total_input_tokens,
    sum(output_tokens) AS total_output_tokens,
    sum(cached_tokens) AS total_cached_tokens,
    sum(cache_read_tokens) AS total_cache_read_tokens,
    sum(cache_write_tokens) AS total_cache_write_tokens,
    sum(cost_usd) AS total_cost_usd,
    sum(duration_s) AS duration_s_sum,
    count(duration_s) AS duration_s_count,
    count(*) FILTER (WHERE exit_code <> 0) AS failed_count,
    count(*) FILTER (WHERE event = 'agent_exit' AND timed_out) AS timed_out_count,
    count(*) AS event_count
FROM analytics_events
GROUP BY 1, 2, 3, 4, 5, 6, 7
WITH NO DATA;

CREATE UNIQUE INDEX analytics_daily_rollup_key_idx
    ON analytics_daily_rollup (day, repo, issue, event, stage, backend, cost_source) NULLS NOT DISTINCT;
CREATE INDEX analytics_daily_rollup_day_repo_idx ON analytics_daily_rollup (day, repo);
