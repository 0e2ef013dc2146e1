package io.millrace.runtime.query;

import io.millrace.group.AssignmentData;
import io.millrace.group.Endpoints;
import io.millrace.plan.Plan;
import io.millrace.plan.PlannedStore;
import io.millrace.plan.Subtopology;
import io.millrace.support.KeyPartitions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.KeyQueryMetadata;
import org.apache.kafka.streams.StreamsMetadata;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.state.HostInfo;
import org.jspecify.annotations.Nullable;

/** Which instance has which partitions, by the latest assignment. Only those with an {@code application.server} show. */
public final class Hosts {
    private final Plan plan;
    private final Map<String, Endpoints.Hosted> endpoints;
    private final Map<String, Integer> partitionCounts;
    private final String ownEndpoint;

    private record View(
            HostInfo hostInfo,
            Set<String> stateStoreNames,
            Set<TopicPartition> topicPartitions,
            Set<String> standbyStateStoreNames,
            Set<TopicPartition> standbyTopicPartitions)
            implements StreamsMetadata {
        @Override
        public String host() {
            return hostInfo.host();
        }

        @Override
        public int port() {
            return hostInfo.port();
        }
    }

    public Hosts(Plan plan, @Nullable AssignmentData assignment, Endpoints endpoints, String ownEndpoint) {
        this.plan = plan;
        this.endpoints = endpoints.byAddress();
        this.partitionCounts = assignment == null ? Map.of() : assignment.partitionCounts();
        this.ownEndpoint = ownEndpoint;
    }

    public Collection<StreamsMetadata> all() {
        List<StreamsMetadata> all = new ArrayList<>();
        endpoints.forEach((endpoint, hosted) -> all.add(new View(
                HostInfo.buildFromEndpoint(endpoint),
                Stream.concat(storesOf(plan.global()).stream(), storesOf(hosted.active()))
                        .collect(Collectors.toUnmodifiableSet()),
                partitionsOf(hosted.active()),
                storesOf(hosted.standbys()).collect(Collectors.toUnmodifiableSet()),
                partitionsOf(hosted.standbys()))));
        return Collections.unmodifiableList(all);
    }

    private Stream<String> storesOf(Set<TaskId> tasks) {
        return tasks.stream().flatMap(task -> storesOf(plan.subtopology(task.subtopology())).stream());
    }

    private static List<String> storesOf(Subtopology subtopology) {
        return subtopology.stores().stream().map(PlannedStore::name).toList();
    }

    private Set<TopicPartition> partitionsOf(Set<TaskId> tasks) {
        return tasks.stream()
                .flatMap(task -> partitionsOf(plan, task, partitionCounts).stream())
                .collect(Collectors.toUnmodifiableSet());
    }

    public static Set<TopicPartition> partitionsOf(Plan plan, TaskId task, Map<String, Integer> partitionCounts) {
        return inputsOf(plan, plan.subtopology(task.subtopology()), partitionCounts).entrySet().stream()
                .filter(topic -> task.partition() < topic.getValue())
                .map(topic -> new TopicPartition(topic.getKey(), task.partition()))
                .collect(Collectors.toSet());
    }

    public Collection<StreamsMetadata> withStore(String store) {
        return all().stream()
                .filter(host -> host.stateStoreNames().contains(store)
                        || host.standbyStateStoreNames().contains(store))
                .toList();
    }

    /** Where a key lives, if it was written as the producer does by default. */
    public <K> @Nullable KeyQueryMetadata ofKey(String store, K key, Headers headers, Serializer<K> serializer) {
        return locate(store, (topic, count) -> KeyPartitions.of(serializer.serialize(topic, headers, key), count));
    }

    public <K> @Nullable KeyQueryMetadata ofKey(
            String store, K key, Headers headers, StreamPartitioner<? super K, ?> partitioner) {
        return locate(store, (topic, count) -> {
            Set<Integer> chosen =
                    partitioner.partitions(topic, key, null, headers, count).orElse(Set.of());
            if (chosen.size() != 1) {
                throw new IllegalArgumentException(
                        "To find a key, the partitioner must choose exactly one partition, but it chose " + chosen
                                + ".");
            }
            return chosen.iterator().next();
        });
    }

    /** Null if there is no such store, or if the instance that has the key names no endpoint. */
    private @Nullable KeyQueryMetadata locate(String store, BiFunction<String, Integer, Integer> partitioner) {
        if (storesOf(plan.global()).contains(store)) {
            return Stream.concat(Stream.of(ownEndpoint), endpoints.keySet().stream())
                    .filter(endpoint -> !endpoint.isEmpty())
                    .findFirst()
                    .map(endpoint -> new KeyQueryMetadata(HostInfo.buildFromEndpoint(endpoint), Set.of(), -1))
                    .orElse(KeyQueryMetadata.NOT_AVAILABLE);
        }
        if (endpoints.isEmpty() || partitionCounts.isEmpty()) {
            return KeyQueryMetadata.NOT_AVAILABLE;
        }
        return ownerOf(store)
                .flatMap(owner -> inputsOf(plan, owner, partitionCounts).entrySet().stream()
                        .max(Map.Entry.comparingByValue())
                        .map(widest -> new TaskId(owner.id(), partitioner.apply(widest.getKey(), widest.getValue()))))
                .flatMap(task -> hostsWith(task, Endpoints.Hosted::active)
                        .findFirst()
                        .map(host -> new KeyQueryMetadata(
                                host,
                                hostsWith(task, Endpoints.Hosted::standbys).collect(Collectors.toSet()),
                                task.partition())))
                .orElse(null);
    }

    private Stream<HostInfo> hostsWith(TaskId task, Function<Endpoints.Hosted, Set<TaskId>> role) {
        return endpoints.entrySet().stream()
                .filter(endpoint -> role.apply(endpoint.getValue()).contains(task))
                .map(endpoint -> HostInfo.buildFromEndpoint(endpoint.getKey()));
    }

    /** The topics that feed a store; none if there is no such store. */
    public Collection<String> sourceTopicsOf(String store) {
        Set<String> topics = new TreeSet<>();
        ownerOf(store).ifPresent(owner -> {
            topics.addAll(owner.namedTopics());
            topics.addAll(inputsOf(plan, owner, partitionCounts).keySet());
        });
        Optional.ofNullable(plan.global().logs().get(store)).ifPresent(log -> topics.add(log.topic()));
        return topics;
    }

    private Optional<Subtopology> ownerOf(String store) {
        return plan.subtopologies().values().stream()
                .filter(subtopology -> storesOf(subtopology).contains(store))
                .findFirst();
    }

    /** The topics that a sub-topology reads, with their partition counts. */
    public static Map<String, Integer> inputsOf(
            Plan plan, Subtopology subtopology, Map<String, Integer> partitionCounts) {
        Map<String, Integer> inputs = new TreeMap<>(partitionCounts);
        Set<String> named = subtopology.namedTopics();
        inputs.keySet()
                .removeIf(topic ->
                        !named.contains(topic) && (subtopology.sourceOf(topic).isEmpty() || plan.isInternal(topic)));
        return inputs;
    }
}
