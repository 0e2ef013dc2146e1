package io.millrace.bench.recovery;

import io.millrace.bench.Engine;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** An engine and its settings. */
enum Contender {
    MILLRACE(Engine.MILLRACE),
    PEER(Engine.PEER),
    TUNED_PEER(Engine.PEER);

    final Engine engine;

    Contender(Engine engine) {
        this.engine = engine;
    }

    Map<String, String> settings(Scenario scenario) {
        var settings = new HashMap<String, String>();
        if (scenario == Scenario.CRASH) {
            settings.put("processing.guarantee", "exactly_once_v2");
        } else if (scenario == Scenario.CLOSE_STANDBY) {
            settings.put("num.standby.replicas", "1");
        }
        if (this == TUNED_PEER) {
            settings.put("enable.transactional.statestores", "true");
            // The least that it accepts.
            settings.put("probing.rebalance.interval.ms", "60000");
            settings.put("heartbeat.interval.ms", "500");
            if (scenario == Scenario.CRASH) {
                settings.put("group.instance.id", "only");
            }
        }
        return settings;
    }

    boolean asksToLeaveTheGroup() {
        return this == TUNED_PEER;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
