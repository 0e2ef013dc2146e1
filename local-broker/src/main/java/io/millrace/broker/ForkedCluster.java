package io.millrace.broker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;

/** Starts several brokers. Their controller has a process of its own, so no fault of a broker costs the quorum. */
final class ForkedCluster {
    private static final int CONTROLLER_ID = 1_000;
    private static final List<String> SMALL_JVM = List.of("-Xmx384m", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData");

    private ForkedCluster() {}

    /** Returns the brokers, in the order of their ids, and then the controller. */
    static List<Node> start(int brokers, Map<String, String> overrides) {
        var shared = new HashMap<>(NodeSettings.replicated(brokers));
        shared.put(NodeSettings.CLUSTER_ID, Uuid.randomUuid().toString());
        shared.putAll(overrides);
        ForkedNode controller = start("controller", CONTROLLER_ID, shared);
        shared.put(NodeSettings.VOTERS, CONTROLLER_ID + "@" + controller.bootstrapServers());

        List<CompletableFuture<ForkedNode>> starting = IntStream.rangeClosed(1, brokers)
                .mapToObj(id -> CompletableFuture.supplyAsync(
                        () -> start("broker", id, shared), task -> new Thread(task).start()))
                .toList();
        var nodes = new ArrayList<Node>();
        CompletionException failure = null;
        for (CompletableFuture<ForkedNode> broker : starting) {
            try {
                nodes.add(broker.join());
            } catch (CompletionException e) {
                failure = e;
            }
        }
        nodes.add(controller);
        if (failure != null) {
            nodes.forEach(Node::stop);
            throw failure;
        }
        return nodes;
    }

    private static ForkedNode start(String role, int id, Map<String, String> shared) {
        var settings = new HashMap<>(shared);
        settings.put(NodeSettings.ROLES, role);
        settings.put(NodeSettings.ID, Integer.toString(id));
        return ForkedNode.start(settings, SMALL_JVM);
    }
}
