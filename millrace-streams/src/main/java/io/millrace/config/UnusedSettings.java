package io.millrace.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/** The settings that an application may set to no effect. Each gets one line in the log when an instance is created. */
public final class UnusedSettings {
    /** With an {@code onlyValue}, the other values of the setting do work. */
    record Meaningless(String name, @Nullable String onlyValue, String reason) {}

    /** Works only if it is given to the code that builds the topology, which runs before there is an instance. */
    record BuildTime(String name, String remedy) {}

    static final List<Meaningless> MEANINGLESS = List.of(
            new Meaningless(
                    "enable.transactional.statestores",
                    null,
                    "Stores always keep uncommitted writes apart, and only committed ones reach the disk."),
            new Meaningless(
                    "group.protocol",
                    "streams",
                    "Millrace uses the classic protocol: the instances assign the tasks, by their own settings, and"
                            + " the broker's settings for streams groups do not apply."),
            new Meaningless(
                    "probing.rebalance.interval.ms",
                    null,
                    "A process asks for a rebalance as soon as its warm-ups are ready. A TaskAssignor of your own can still read the value."),
            new Meaningless(
                    "topology.description.push.enabled",
                    null,
                    "Only members of a streams-protocol group describe their topology to the broker."));

    private static final String THROUGH_CONSTRUCTOR =
            "Pass a TopologyConfig with it to the constructor of StreamsBuilder or Topology.";

    static final List<BuildTime> BUILD_TIME = List.of(
            new BuildTime("ensure.explicit.internal.resource.naming", THROUGH_CONSTRUCTOR),
            new BuildTime("processor.wrapper.class", THROUGH_CONSTRUCTOR),
            new BuildTime("topology.optimization", "Pass the properties to StreamsBuilder.build()."));

    private UnusedSettings() {}

    /** Logs the lines, given the names of the settings with which the topology was built. */
    public static void log(StreamsConfig config, Set<String> seenByBuilder) {
        warnings(config, seenByBuilder).forEach(ConfigRules.LOG::warn);
    }

    static List<String> warnings(StreamsConfig config, Set<String> seenByBuilder) {
        List<String> lines = new ArrayList<>();
        for (Meaningless setting : MEANINGLESS) {
            Object given = config.originals().get(setting.name());
            String only = setting.onlyValue();
            if (given != null
                    && (only == null || only.equalsIgnoreCase(given.toString().trim()))) {
                lines.add("%s=%s has no effect. %s".formatted(setting.name(), given, setting.reason()));
            }
        }
        for (BuildTime setting : BUILD_TIME) {
            String name = setting.name();
            if (!seenByBuilder.contains(name)
                    && !Objects.equals(config.values().get(name), Definitions.of(name).defaultValue)) {
                lines.add("%s has no effect, because the topology was built without it. %s"
                        .formatted(name, setting.remedy()));
            }
        }
        return lines;
    }
}
