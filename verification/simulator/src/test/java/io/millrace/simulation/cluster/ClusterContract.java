package io.millrace.simulation.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.apache.kafka.common.IsolationLevel.READ_UNCOMMITTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.group.GroupAssignor;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.kafka.GroupMember;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the simulator assumes of Kafka. The same tests run on the fake cluster and on a real broker. */
abstract class ClusterContract {
    private static final int MAX_WAITS = 3_000;

    /** The name of the test's group, and what its other names begin with. */
    final String id = "contract-" + UUID.randomUUID();

    private final TopicPartition log = new TopicPartition(id, 0);
    private final TopicPartition second = new TopicPartition(id, 1);
    private final List<Runnable> closers = new ArrayList<>();
    private final List<Member> polling = new ArrayList<>();

    abstract KafkaClientSupplier clients();

    abstract String bootstrapServers();

    abstract ClusterAdmin admin();

    abstract void createTopic(String name, int partitions, Map<String, String> config);

    /** Lets about 20 ms go by, in which the cluster does its background work. */
    abstract void waitAMoment();

    @AfterEach
    void closeClients() {
        closers.forEach(Runnable::run);
    }

    @Test
    void anOpenTransactionHidesWhatIsCommittedBehindIt() {
        createTopic(id, 1, Map.of());
        Producer<byte[], byte[]> slow = transactional("slow");
        Producer<byte[], byte[]> quick = transactional("quick");
        commit(quick, "first");
        until(() -> end(READ_COMMITTED) == 2);
        slow.beginTransaction();
        write(slow, "k", "open");
        commit(quick, "behind");
        until(() -> end(READ_UNCOMMITTED) == 5);

        Consumer<byte[], byte[]> reader = reader();
        assertThat(readUpTo(reader, 2)).containsExactly("0:first");
        assertThat(end(READ_COMMITTED)).isEqualTo(2);
        assertThat(reader.currentLag(log)).hasValue(0);

        slow.abortTransaction();
        assertThat(readUpTo(reader, 6)).containsExactly("3:behind");
    }

    @Test
    void aNewProducerAbortsAndFencesTheOldOne() {
        createTopic(id, 1, Map.of());
        Producer<byte[], byte[]> old = transactional("writer");
        old.beginTransaction();
        write(old, "k", "lost");

        commit(transactional("writer"), "kept");

        assertThatThrownBy(() -> write(old, "k", "late")).hasCauseInstanceOf(InvalidProducerEpochException.class);
        assertThatThrownBy(old::abortTransaction).isInstanceOf(ProducerFencedException.class);
        assertThat(readUpTo(reader(), 4)).containsExactly("2:kept");
    }

    @Test
    void aTransactionThatTimedOutCannotCommitButItsProducerMayAbortAndGoOn() {
        createTopic(id, 1, Map.of());
        Producer<byte[], byte[]> committing = transactional("committing", 1_000);
        Producer<byte[], byte[]> sending = transactional("sending", 1_000);
        for (Producer<byte[], byte[]> producer : List.of(committing, sending)) {
            producer.beginTransaction();
            write(producer, "k", "lost");
        }
        until(() -> end(READ_COMMITTED) == 4);

        assertThatThrownBy(committing::commitTransaction).isInstanceOf(InvalidTxnStateException.class);
        assertThatThrownBy(() -> write(sending, "k", "late")).hasCauseInstanceOf(InvalidProducerEpochException.class);
        sending.abortTransaction();
        commit(sending, "kept");
        assertThat(readUpTo(reader(), 6)).containsExactly("4:kept");
    }

    @Test
    void offsetsInAnOpenTransactionAreNotStable() {
        createTopic(id, 2, Map.of());
        Member member = joined(new Member("a", Map.of()), log, second);
        Producer<byte[], byte[]> producer = transactional("writer");
        producer.beginTransaction();
        producer.sendOffsetsToTransaction(Map.of(log, new OffsetAndMetadata(7)), member.consumer.groupMetadata());

        assertThat(Futures.await(admin().stableOffsets(List.of(log, second))))
                .isEqualTo(Map.of(second, Optional.empty()));
        assertThat(Futures.await(admin().committedOffsets(List.of(log)))).isEqualTo(Map.of(log, Optional.empty()));

        producer.commitTransaction();
        until(() -> committed(log) == 7);
    }

    @Test
    void theGroupChecksTheGenerationAndNotWhoOwnsAPartition() {
        createTopic(id, 2, Map.of());
        Member first = joined(new Member("a", Map.of()), log, second);
        ConsumerGroupMetadata old = first.consumer.groupMetadata();
        joined(new Member("b", Map.of()), second);
        until(() -> first.consumer.groupMetadata().generationId() == old.generationId() + 2);
        Producer<byte[], byte[]> producer = transactional("writer");
        Map<TopicPartition, OffsetAndMetadata> offsets = Map.of(second, new OffsetAndMetadata(7));

        producer.beginTransaction();
        assertThatThrownBy(() -> producer.sendOffsetsToTransaction(offsets, old))
                .isInstanceOf(CommitFailedException.class);
        producer.abortTransaction();

        producer.beginTransaction();
        producer.sendOffsetsToTransaction(offsets, first.consumer.groupMetadata());
        producer.commitTransaction();
        until(() -> committed(second) == 7);
    }

    @Test
    void aPartitionMovesInTwoRounds() {
        createTopic(id, 2, Map.of());
        Member first = joined(new Member("a", Map.of()), log, second);
        first.calls.clear();

        Member newcomer = joined(new Member("b", Map.of()), second);
        until(() -> first.calls.size() == 7);

        assertThat(first.calls)
                .containsExactly(
                        "assign", "revoked [1]", "granted [0]", "added []", "assign", "granted [0]", "added []");
        assertThat(newcomer.calls).endsWith("granted [1]", "added [1]");
    }

    @Test
    void aMemberThatStallsLosesItsPartitionsAndCannotCommit() {
        createTopic(id, 2, Map.of());
        Map<String, Object> impatient = Map.of(
                ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 2_000, ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 2_000);
        Member stalled = joined(new Member("a", impatient), log, second);
        polling.remove(stalled);
        stalled.calls.clear();

        joined(new Member("b", impatient), log, second);

        assertThatThrownBy(() -> stalled.consumer.commitSync(Map.of(log, new OffsetAndMetadata(7))))
                .isInstanceOf(CommitFailedException.class);
        polling.add(stalled);
        until(() -> !stalled.calls.isEmpty());
        assertThat(stalled.calls).startsWith("lost [0, 1]");
    }

    @Test
    void aStaticMemberThatMissesAPollGivesUpItsPartitionsBeforeItsSessionEnds() {
        createTopic(id, 2, Map.of());
        Map<String, Object> named = Map.of(
                ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, "same", ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 1_000);
        Member stalled = joined(new Member("a", named), log, second);
        stalled.calls.clear();

        IntStream.range(0, 100).forEach(moment -> waitAMoment());

        until(() -> !stalled.calls.isEmpty());
        assertThat(stalled.calls).startsWith("lost [0, 1]");
    }

    @Test
    void aStaticMemberIsReplacedWithoutARebalance() {
        createTopic(id, 2, Map.of());
        Map<String, Object> named = Map.of(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, "same");
        Member old = joined(new Member("a", named), log, second);
        polling.remove(old);

        Member successor = joined(new Member("b", named), log, second);

        assertThat(successor.calls).containsExactly("granted [0, 1]", "added [0, 1]");
        assertThatThrownBy(() -> old.consumer.commitSync(Map.of(log, new OffsetAndMetadata(7))))
                .as("which depends on whether a heartbeat has come first")
                .isInstanceOfAny(FencedInstanceIdException.class, CommitFailedException.class);
        polling.add(old);
        assertThatThrownBy(() -> until(() -> false)).isInstanceOf(FencedInstanceIdException.class);
    }

    @Test
    void aPurgedOffsetIsOutOfRange() {
        createTopic(id, 1, Map.of());
        commit(transactional("writer"), "purged");

        Futures.await(admin().purge(Map.of(log, 1L)));

        assertThat(Futures.await(admin().startOffsets(List.of(log)))).containsEntry(log, 1L);
        assertThatThrownBy(() -> readUpTo(reader(), 2)).isInstanceOf(OffsetOutOfRangeException.class);
    }

    @Test
    void aRowAndItsTombstoneVanishWithoutASign() {
        createTopic(
                id,
                1,
                Map.of(
                        TopicConfig.CLEANUP_POLICY_CONFIG, "compact",
                        TopicConfig.DELETE_RETENTION_MS_CONFIG, "1",
                        TopicConfig.SEGMENT_MS_CONFIG, "1",
                        TopicConfig.MIN_CLEANABLE_DIRTY_RATIO_CONFIG, "0"));
        Producer<byte[], byte[]> producer = producer(Map.of());
        write(producer, "k", "deleted");
        write(producer, "k", null);
        write(producer, "other", "kept");
        Consumer<byte[], byte[]> reader = reader();

        until(() -> {
            // A broker cleans only segments that it has stopped writing.
            write(producer, "filler", "filler");
            reader.seek(log, 0);
            return readUpTo(reader, 3).get(0).equals("2:kept");
        });

        assertThat(Futures.await(admin().startOffsets(List.of(log)))).containsEntry(log, 0L);
    }

    /** Deals the partitions out in the order of the members' ids, and holds back those that another still owns. */
    private final class Member implements GroupMember, ConsumerRebalanceListener {
        final Consumer<byte[], byte[]> consumer;
        final List<String> calls = new ArrayList<>();
        List<TopicPartition> granted = List.of();

        Member(String name, Map<String, Object> own) {
            Map<String, Object> settings = new HashMap<>(own);
            settings.put(ConsumerConfig.CLIENT_ID_CONFIG, name + "-" + id);
            settings.put(ConsumerConfig.GROUP_ID_CONFIG, id);
            settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 100);
            settings.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, GroupAssignor.class.getName());
            settings.put(GroupMember.SETTING, this);
            consumer = consumer(settings);
            consumer.subscribe(List.of(id), this);
        }

        @Override
        public ByteBuffer claim() {
            return ByteBuffer.wrap(UUID.randomUUID().toString().getBytes(UTF_8));
        }

        @Override
        public Map<String, Grant> assign(Map<String, Claim> claims, Map<String, Integer> partitionCounts) {
            calls.add("assign");
            List<String> ids = claims.keySet().stream().sorted().toList();
            return ids.stream()
                    .collect(Collectors.toMap(
                            member -> member,
                            member -> new Grant(
                                    Stream.of(log, second)
                                            .filter(partition -> ids.get(partition.partition() % ids.size())
                                                    .equals(member))
                                            .filter(partition -> ids.stream()
                                                    .allMatch(other -> other.equals(member)
                                                            || !claims.get(other)
                                                                    .owned()
                                                                    .contains(partition)))
                                            .toList(),
                                    ByteBuffer.allocate(1))));
        }

        @Override
        public void onGranted(Grant grant) {
            granted = grant.partitions();
            note("granted", granted);
        }

        @Override
        public void onRevoked(Collection<TopicPartition> partitions) {
            note("revoked", partitions);
        }

        @Override
        public void onMissedGeneration() {}

        @Override
        public void onLost() {
            note("lost", granted);
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            onRevoked(partitions);
        }

        @Override
        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            onLost();
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> added) {
            added.forEach(partition -> consumer.seek(partition, 0));
            note("added", added);
        }

        private void note(String call, Collection<TopicPartition> partitions) {
            calls.add(call + " "
                    + partitions.stream()
                            .map(TopicPartition::partition)
                            .sorted()
                            .toList());
        }
    }

    private Member joined(Member member, TopicPartition... partitions) {
        polling.add(member);
        until(() -> Set.copyOf(member.granted).equals(Set.of(partitions)));
        return member;
    }

    private void until(BooleanSupplier condition) {
        for (int waits = 0; !condition.getAsBoolean(); waits++) {
            assertThat(waits).as("waits for the cluster").isLessThan(MAX_WAITS);
            waitAMoment();
            polling.forEach(member -> member.consumer.poll(Duration.ofMillis(5)));
        }
    }

    private long end(IsolationLevel isolation) {
        return Futures.await(admin().endOffsets(List.of(log), isolation)).get(log);
    }

    private long committed(TopicPartition partition) {
        return Futures.await(admin().stableOffsets(List.of(partition)))
                .getOrDefault(partition, Optional.empty())
                .map(OffsetAndMetadata::offset)
                .orElse(-1L);
    }

    private List<String> readUpTo(Consumer<byte[], byte[]> reader, long end) {
        List<String> read = new ArrayList<>();
        until(() -> {
            reader.poll(Duration.ofMillis(20))
                    .forEach(record -> read.add(record.offset() + ":"
                            + (record.value() == null ? null : new String(record.value(), UTF_8))));
            return reader.position(log, Duration.ofSeconds(30)) >= end;
        });
        return read;
    }

    private void commit(Producer<byte[], byte[]> producer, String value) {
        producer.beginTransaction();
        write(producer, "k", value);
        producer.commitTransaction();
    }

    private void write(Producer<byte[], byte[]> producer, String key, String value) {
        AtomicReference<Exception> failure = new AtomicReference<>();
        var unused = producer.send(
                new ProducerRecord<>(id, 0, key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8)),
                (metadata, cause) -> failure.set(cause));
        producer.flush();
        if (failure.get() != null) {
            throw new KafkaException(failure.get());
        }
    }

    private Producer<byte[], byte[]> transactional(String name) {
        return transactional(name, 60_000);
    }

    private Producer<byte[], byte[]> transactional(String name, int timeoutMs) {
        Producer<byte[], byte[]> producer = producer(Map.of(
                ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                id + name,
                ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
                timeoutMs));
        producer.initTransactions();
        return producer;
    }

    private Producer<byte[], byte[]> producer(Map<String, Object> own) {
        Producer<byte[], byte[]> producer = clients().getProducer(settings(own));
        closers.add(() -> producer.close(Duration.ZERO));
        return producer;
    }

    private Consumer<byte[], byte[]> reader() {
        Consumer<byte[], byte[]> reader = consumer(Map.of(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed"));
        reader.assign(List.of(log));
        reader.seek(log, 0);
        return reader;
    }

    private Consumer<byte[], byte[]> consumer(Map<String, Object> own) {
        Map<String, Object> settings = settings(own);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 20);
        Consumer<byte[], byte[]> consumer = clients().getConsumer(settings);
        closers.add(() -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
        return consumer;
    }

    private Map<String, Object> settings(Map<String, Object> own) {
        Map<String, Object> settings = new HashMap<>(own);
        settings.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers());
        settings.putIfAbsent(ProducerConfig.CLIENT_ID_CONFIG, id + "-" + closers.size());
        return settings;
    }
}
