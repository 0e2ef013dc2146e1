package io.millrace.plan;

import io.millrace.config.MillraceSettings;
import io.millrace.time.TimeFlow;
import io.millrace.time.TimeSettings;
import io.millrace.time.Timing;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.streams.StreamsConfig;

/** Shows a plan to event time. */
public final class TimeFlows {
    private TimeFlows() {}

    public static TimeFlow of(Plan plan, StreamsConfig config) {
        return of(plan, List.copyOf(plan.subtopologies().values()), config, false);
    }

    /** For a task that hears of no other. */
    public static TimeFlow ofOneTask(Plan plan, Subtopology subtopology, StreamsConfig config) {
        return of(plan, List.of(subtopology), config, true);
    }

    private static TimeFlow of(Plan plan, List<Subtopology> subtopologies, StreamsConfig config, boolean oneTask) {
        List<TimeFlow.Step> steps = new ArrayList<>();
        subtopologies.forEach(
                subtopology -> subtopology.nodes().forEach(node -> steps.add(stepOf(node, subtopology, plan))));
        MillraceSettings settings = new MillraceSettings(config);
        return new TimeFlow(
                steps,
                subtopologies.stream()
                        .flatMap(subtopology -> subtopology.stores().stream())
                        .filter(PlannedStore::expires)
                        .map(PlannedStore::name)
                        .toList(),
                plan.repartitionTopics().keySet(),
                new TimeSettings(
                        settings.watermarks(),
                        plan.config().maxTaskIdleMs,
                        settings.silenceMs(),
                        settings.idleAdvanceMs(),
                        settings.futureToleranceMs(),
                        settings.commitIntervalIsSet() ? config.getLong(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG) : 0,
                        oneTask));
    }

    private static TimeFlow.Step stepOf(PlannedNode node, Subtopology subtopology, Plan plan) {
        NodeSpec spec = node.spec();
        return new TimeFlow.Step(
                spec.name(),
                subtopology.id(),
                node.children().stream()
                        .map(child -> subtopology.nodes().get(child).spec().name())
                        .toList(),
                spec instanceof NodeSpec.Step step ? step.factory().timing() : Timing.NONE,
                spec instanceof NodeSpec.Source<?, ?> source
                        ? topic -> source.topics().contains(topic)
                                || (source.reads(topic)
                                        && !plan.isInternal(topic)
                                        && !plan.whole().namedTopics().contains(topic))
                        : null,
                spec instanceof NodeSpec.Sink<?, ?> sink ? sink.topic() : null,
                node.stores(),
                subtopology.stores().stream()
                        .anyMatch(store -> node.stores().contains(store.name()) && store.mayCache()));
    }
}
