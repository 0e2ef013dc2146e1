package io.millrace.simulation.cluster;

import java.lang.reflect.Constructor;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.FenceProducersOptions;
import org.apache.kafka.clients.admin.FenceProducersResult;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupResult;
import org.apache.kafka.clients.admin.internals.CoordinatorKey;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.internals.KafkaFutureImpl;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.streams.KafkaClientSupplier;

/** Gives the engine's own readers and writers their clients. Its admin client only fences and evicts: {@link FakeAdmin} does the rest. */
public final class FakeClientSupplier implements KafkaClientSupplier {
    private final FakeCluster cluster;
    private final Link link;

    public FakeClientSupplier(FakeCluster cluster, Link link) {
        this.cluster = cluster;
        this.link = link;
    }

    @Override
    public Admin getAdmin(Map<String, Object> settings) {
        return Partial.of(Admin.class, new Orders());
    }

    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> settings) {
        return Partial.of(Producer.class, new FakeProducer(cluster, link, settings));
    }

    @Override
    public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
        return Partial.of(Consumer.class, new FakeConsumer(cluster, link, settings));
    }

    @Override
    public Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> settings) {
        return getConsumer(settings);
    }

    @Override
    public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> settings) {
        return getConsumer(settings);
    }

    final class Orders {
        public FenceProducersResult fenceProducers(Collection<String> ids, FenceProducersOptions options) {
            KafkaFutureImpl<Object> outcome = new KafkaFutureImpl<>();
            try {
                link.request("fencing producers", () -> {
                    cluster.requireTransactions();
                    ids.forEach(id -> cluster.transactionalId(id).fence());
                });
                outcome.complete(null);
            } catch (KafkaException e) {
                outcome.completeExceptionally(e);
            }
            return result(FenceProducersResult.class, Map.of(CoordinatorKey.byTransactionalId("any"), outcome));
        }

        public RemoveMembersFromConsumerGroupResult removeMembersFromConsumerGroup(
                String group, RemoveMembersFromConsumerGroupOptions options) {
            List<String> ids = options.members().stream()
                    .map(member -> member.groupInstanceId())
                    .sorted()
                    .toList();
            link.request("evicting members", () -> ids.forEach(cluster.group(group)::evict));
            Map<MemberIdentity, Errors> outcomes = ids.stream()
                    .collect(Collectors.toMap(id -> new MemberIdentity().setGroupInstanceId(id), id -> Errors.NONE));
            return result(
                    RemoveMembersFromConsumerGroupResult.class,
                    KafkaFuture.completedFuture(outcomes),
                    options.members());
        }
    }

    /** The admin client's results have no public constructors. */
    private static <T> T result(Class<T> type, Object... parts) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructors()[0];
            constructor.setAccessible(true);
            return type.cast(constructor.newInstance(parts));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot make a " + type, e);
        }
    }
}
