package io.millrace.simulation;

import io.millrace.checkpoint.TaskCheckpoint;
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
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;

/** Checks safety at every write and commit that the cluster accepts, and says whether all work is done. */
final class Oracle implements Witness {
    final MixedRows mixedRows;

    private final World world;
    private final List<Expectation> expectations;
    private final Offsets offsets;
    private final Set<String> changelogs = new HashSet<>();
    /** For each topic that is written, an input of the tasks that write it. */
    private final Map<String, String> inputOfWriter = new HashMap<>();

    private final Map<TopicPartition, String> owners = new HashMap<>();
    private final Map<TopicPartition, Long> highestCommitted = new HashMap<>();
    private final Set<String> frozenOut = new HashSet<>();

    /** The first letters of the keys whose rows a former owner has overwritten, with records that its producer already had. */
    private final Set<Character> overwrittenRows = new HashSet<>();
    /** The topics that a former owner has written, which only a transaction could have prevented. */
    private final Set<String> overwritten = new HashSet<>();

    private boolean movedBack;

    Oracle(World world, List<Expectation> expectations) {
        this.world = world;
        this.mixedRows = new MixedRows(world);
        this.expectations = expectations;
        this.offsets = world.cluster.offsets(Workload.APPLICATION);
        for (Subtopology tasks : world.plan.subtopologies().values()) {
            tasks.logs().values().stream().filter(StoreLog::written).forEach(log -> changelogs.add(log.topic()));
            Stream.concat(changelogs.stream(), tasks.sinkTopics().stream())
                    .forEach(topic -> inputOfWriter.putIfAbsent(topic, Collections.min(tasks.namedTopics())));
        }
    }

    @Override
    public void onHandover(String thread, Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> owners.put(partition, thread));
    }

    @Override
    public void onOffsets(String thread, Collection<TopicPartition> partitions) {
        mixedRows.onOffsets(partitions);
        for (TopicPartition partition : partitions) {
            if (!thread.equals(owners.get(partition))) {
                world.fail("%s commits %s, which belongs to %s".formatted(thread, partition, owners.get(partition)));
            }
        }
    }

    @Override
    public void onAppend(String thread, TopicPartition partition, ProducerRecord<byte[], byte[]> record) {
        if (partition.topic().equals(world.plan.checkpointTopic())) {
            // All else of its commit has been written, so the next owner may go on from it.
            Map<TopicPartition, Long> reached = TaskCheckpoint.decode(record.value())
                    .orElseThrow()
                    .progress()
                    .offsets();
            reached.forEach((source, offset) -> highestCommitted.merge(source, offset, Math::max));
            if (reached.keySet().stream().anyMatch(source -> !thread.equals(owners.get(source)))) {
                overwritten.add(partition.topic());
            }
        }
        mixedRows.onAppend(partition, record.key());
        String input = inputOfWriter.get(partition.topic());
        if (input != null && !thread.equals(owners.get(new TopicPartition(input, partition.partition())))) {
            overwritten.add(partition.topic());
            if (changelogs.contains(partition.topic())) {
                overwrittenRows.add((char) record.key()[0]);
                mixedRows.onOverwrite(partition, record.key());
            }
        }
    }

    @Override
    public void onFrozenOut(String thread, boolean out) {
        if (out) {
            frozenOut.add(thread);
        } else {
            frozenOut.remove(thread);
        }
    }

    @Override
    public void onPlainSend(String thread) {
        if (frozenOut.contains(thread)) {
            world.fail("%s was frozen past its session, and sends without having asked the group".formatted(thread));
        }
    }

    @Override
    public void onCommit() {
        inputs().forEach(input -> highestCommitted.merge(input, offsets.decided(input), Math::max));
        for (Expectation expectation : expectations) {
            check(
                    expectation,
                    isExact(expectation.topic()) ? Expectation::checkExactly : Expectation::checkNothingLost);
        }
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

    /** Whether the topic is written only in transactions. */
    private boolean isExact(String topic) {
        return world.setup.exactlyOnce()
                || (changelogs.contains(topic) && world.setup.hasTransactions())
                || (world.plan.repartitionTopics().containsKey(topic) && world.setup.hasExactState());
    }

    void onAllProcessed() {
        onCommit();
        for (Expectation expectation : expectations) {
            String topic = expectation.topic();
            if (isExact(topic)) {
                continue;
            }
            if (changelogs.contains(topic) || !overwritten.contains(topic)) {
                check(expectation, Expectation::checkSettled);
            }
            if (world.setup.hasTransactions() && world.plan.keepsCheckpoints()) {
                check(expectation, Expectation::checkNothingInvented);
            }
        }
    }

    /** Without transactions a crash can leave a checkpoint ahead of the offsets. To commit those again is to move them back. */
    void onOffsetsCommittedAgain() {
        movedBack |= !world.setup.hasTransactions()
                && inputs().anyMatch(input -> offsets.decided(input) < highestCommitted.getOrDefault(input, 0L));
    }

    /** Whether clocks may have gone back without a replay of all the records that had moved them. */
    boolean clocksWereLost() {
        return movedBack || overwritten.contains(world.plan.checkpointTopic());
    }

    /** Whether a former owner has written to a changelog. */
    boolean stateWasOverwritten() {
        return !Collections.disjoint(overwritten, changelogs);
    }

    private interface Rule {
        Optional<String> check(Expectation expectation, Expectation.Input input, List<Event> written);
    }

    private void check(Expectation expectation, Rule rule) {
        // An optimized topology does without some changelogs.
        if (inputOfWriter.containsKey(expectation.topic())) {
            List<Event> written = read(expectation.topic(), partition -> Long.MAX_VALUE, expectation.values());
            written.removeIf(event -> !isVouchedFor(event.key()));
            rule.check(
                            expectation.only(this::isVouchedFor),
                            topic -> read(topic, offsets::decided, Event::text),
                            written)
                    .ifPresent(world::fail);
        }
    }

    /** Without transactions nothing can stop a record that a frozen producer already has, on Kafka Streams either. The rows of all other keys are still checked. */
    private boolean isVouchedFor(String key) {
        return !overwrittenRows.contains(key.charAt(0));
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
