package io.millrace.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.simulation.cluster.Timeline;
import io.millrace.simulation.flow.Flow;
import io.millrace.simulation.flow.Input;
import io.millrace.simulation.flow.Item;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Sends a flow its input, partly as a backlog and partly live, and then demands its results. */
final class TimeFeed implements Feed {
    /** Several commits and readings of progress. */
    private static final int LINGER_MS = 1_000;

    private final World world;
    private final Timeline time;
    private final Flow flow;
    private final Input input;
    private final FinalResults results;

    TimeFeed(World world, Flow flow) {
        this.world = world;
        this.time = world.time;
        this.flow = flow;
        this.input = Input.draw(time, flow, world.setup.partitions());
        this.results = new FinalResults(world, flow, input);
    }

    @Override
    public int begin() {
        // In a long run, partitions are found to be quiet and then wake up.
        int stormMs = time.oneOf(List.of(3_000, 9_000));
        flow.parts().map(Flow::kind).distinct().forEach(world::count);
        world.oracle.alsoAtEachCommit(results::checkNoneIsWrong);
        world.slowSomePartitions();
        input.tables().forEach(this::send);
        List<Input.Entry> records = input.records();
        int backlog = time.oneIn(3) || aTaskReadsTwoSources() ? records.size() : time.between(0, records.size() / 2);
        records.subList(0, backlog).forEach(this::send);
        int[] delaysMs = IntStream.range(backlog, records.size())
                .map(each -> time.between(0, stormMs))
                .sorted()
                .toArray();
        for (int i = 0; i < delaysMs.length; i++) {
            Input.Entry entry = records.get(backlog + i);
            time.after(delaysMs[i], () -> send(entry));
        }
        return stormMs;
    }

    /** Which of two live topics a consumer hears of first is chance, and not the speed of another task. */
    private boolean aTaskReadsTwoSources() {
        return world.plan.subtopologies().values().stream()
                .anyMatch(tasks -> tasks.namedTopics().stream()
                                .filter(world.sources::contains)
                                .count()
                        > 1);
    }

    @Override
    public void end(Calm calm) {
        calm.await(() -> results.missing(false));
        // Each operator that waits keeps one wave back.
        for (int wave = 1; wave <= flow.waitsInARow(); wave++) {
            for (List<Input.Entry> closers : input.closers(wave)) {
                closers.forEach(this::send);
                calm.settle();
            }
        }
        calm.await(() -> results.missing(true));
        time.runFor(LINGER_MS);
        results.missing(true).ifPresent(world::fail);
    }

    private void send(Input.Entry entry) {
        Item item = entry.item();
        TopicPartition partition = new TopicPartition(entry.topic(), entry.partition());
        long offset = world.cluster
                .log(partition)
                .append(new ProducerRecord<>(
                        entry.topic(),
                        entry.partition(),
                        item.timestampMs(),
                        item.key().getBytes(UTF_8),
                        item.value().getBytes(UTF_8)));
        time.note(
                "input",
                "%s at %d: %s=%s, time %d",
                partition,
                offset,
                item.key(),
                item.value(),
                Input.shown(item.timestampMs()));
    }
}
