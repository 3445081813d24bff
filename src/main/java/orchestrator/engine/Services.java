package orchestrator.engine;

import java.time.Clock;
import orchestrator.agent.Agents;
import orchestrator.agent.UsageLimits;
import orchestrator.analytics.DailySpend;
import orchestrator.analytics.Prices;
import orchestrator.config.Configuration;
import orchestrator.event.Events;
import orchestrator.sandbox.Sandbox;

/** What all repositories share. */
public record Services(
        Configuration configuration,
        Clock clock,
        Sandbox sandbox,
        Agents agents,
        Prices prices,
        DailySpend spend,
        UsageLimits limits,
        Events events) {}
