package io.millrace.simulation;

import io.millrace.plan.Subtopology;
import io.millrace.simulation.cluster.Log;
import io.millrace.simulation.cluster.Offsets;
import io.millrace.simulation.cluster.Witness;
import io.millrace.state.LogPosition;
import io.millrace.state.StoreLog;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;

/** Checks safety at every write and commit that the cluster accepts, and says whether all work is done. */
final class Oracle implements Witness {
    private final World world;
    private final List<Expectation> expectations;
    private final Offsets offsets;
    private final Set<String> changelogs = new HashSet<>();
    /** For each topic that is written, an input of the tasks that write it. */
    private final Map<String, String> inputOfWriter = new HashMap<>();

    private final Map<TopicPartition, String> owners = new HashMap<>();
    private final Map<TopicPartition, Long> highestCommitted = new HashMap<>();
    /** The threads whose offsets the group has accepted in their current turn. */
    private final Set<String> vouchedFor = new HashSet<>();
    /** The topics that a former owner has written, which only a transaction could have prevented. */
    private final Set<String> overwritten = new HashSet<>();

    private Runnable furtherCheck = () -> {};

    Oracle(World world, List<Expectation> expectations) {
        this.world = world;
        this.expectations = expectations;
        this.offsets = world.cluster.offsets(Workload.APPLICATION);
        for (Subtopology tasks : world.plan.subtopologies().values()) {
            tasks.logs().values().stream().filter(StoreLog::written).forEach(log -> changelogs.add(log.topic()));
            Stream.concat(changelogs.stream(), tasks.sinkTopics().stream())
                    .forEach(topic -> inputOfWriter.putIfAbsent(topic, Collections.min(tasks.namedTopics())));
        }
    }

    void alsoAtEachCommit(Runnable check) {
        furtherCheck = check;
    }

    void onTurn(String thread) {
        vouchedFor.remove(thread);
    }

    @Override
    public void onHandover(String thread, Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> owners.put(partition, thread));
    }

    @Override
    public void onOffsets(String thread, Collection<TopicPartition> partitions) {
        vouchedFor.add(thread);
        for (TopicPartition partition : partitions) {
            if (!thread.equals(owners.get(partition))) {
                world.fail("%s commits %s, which belongs to %s".formatted(thread, partition, owners.get(partition)));
            }
        }
    }

    @Override
    public void onAppend(String thread, TopicPartition partition) {
        String owner = owners.get(new TopicPartition(inputOfWriter.get(partition.topic()), partition.partition()));
        if (!world.setup.exactlyOnce() && !thread.equals(owner)) {
            overwritten.add(partition.topic());
            if (changelogs.contains(partition.topic()) && !vouchedFor.contains(thread)) {
                world.fail("%s writes %s, which belongs to %s, without having asked the group"
                        .formatted(thread, partition, owner));
            }
        }
    }

    @Override
    public void onCommit() {
        inputs().forEach(input -> highestCommitted.merge(input, offsets.decided(input), Math::max));
        for (Expectation expectation : expectations) {
            if (world.setup.exactlyOnce()) {
                check(expectation, expectation::checkExactly);
            } else if (!strayMetCompaction()) {
                check(expectation, expectation::checkNothingLost);
            }
        }
        furtherCheck.run();
    }

    /** A row, or with no value a deletion, is in local state, and so must be committed in its log before that offset. */
    void onKept(TopicPartition log, byte[] key, byte[] value, long end) {
        if (world.cluster.log(log).history(end).stream()
                .noneMatch(record -> Arrays.equals(record.key(), key) && Arrays.equals(record.value(), value))) {
            world.fail(
                    "local state is ahead of what is committed: it has a write to %s that is not in %s, or beyond its checkpoint"
                            .formatted(Bytes.wrap(key), log));
        }
    }

    void onSourceKept(TopicPartition source, LogPosition checkpoint) {
        if (checkpoint.nextOffset() > highestCommitted.getOrDefault(source, 0L)) {
            world.fail("local state is ahead of what is committed: it reflects %s up to %d"
                    .formatted(source, checkpoint.nextOffset()));
        }
    }

    /** The partitions that have records beyond their committed offsets. */
    List<TopicPartition> unfinished() {
        return inputs().filter(input -> {
                    Log log = world.cluster.log(input);
                    return log.history(offsets.decided(input)).size()
                            < log.history(Long.MAX_VALUE).size();
                })
                .toList();
    }

    void onAllProcessed() {
        onCommit();
        for (Expectation expectation : expectations) {
            if (!world.setup.exactlyOnce()
                    && !strayMetCompaction()
                    && (changelogs.contains(expectation.topic()) || !overwritten.contains(expectation.topic()))) {
                check(expectation, expectation::checkSettled);
            }
        }
    }

    /** Whether a former owner has written to a changelog. */
    boolean stateWasOverwritten() {
        return !Collections.disjoint(overwritten, changelogs);
    }

    /** The limit of at-least-once: the cleaner, which here spares no segment, may keep a stray for the committed row. */
    boolean strayMetCompaction() {
        return stateWasOverwritten() && world.setup.has(Fault.COMPACTION);
    }

    private void check(Expectation expectation, BiFunction<Expectation.Input, List<Event>, Optional<String>> rule) {
        // An optimized topology does without some changelogs.
        if (inputOfWriter.containsKey(expectation.topic())) {
            rule.apply(
                            topic -> read(topic, offsets::decided, Event::text),
                            read(expectation.topic(), partition -> Long.MAX_VALUE, expectation.values()))
                    .ifPresent(world::fail);
        }
    }

    List<Event> committed(String topic) {
        return read(topic, partition -> Long.MAX_VALUE, Event::text);
    }

    private List<Event> read(String topic, Function<TopicPartition, Long> end, Function<byte[], String> values) {
        List<Event> events = new ArrayList<>();
        partitionsOf(topic)
                .forEach(partition -> world.cluster
                        .log(partition)
                        .history(end.apply(partition))
                        .forEach(record -> events.add(Event.of(record, values))));
        return events;
    }

    private Stream<TopicPartition> inputs() {
        return world.inputTopics.stream().flatMap(this::partitionsOf);
    }

    private Stream<TopicPartition> partitionsOf(String topic) {
        return IntStream.range(0, world.cluster.partitionCount(topic))
                .mapToObj(partition -> new TopicPartition(topic, partition));
    }
}
