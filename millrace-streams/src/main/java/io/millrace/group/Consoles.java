package io.millrace.group;

import io.millrace.kafka.GroupMember;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Tells each process that has a console where the other consoles are, and which tasks they have. */
final class Consoles {
    private Consoles() {}

    /** Both maps are by member id, as is the result. */
    static Map<String, GroupMember.Grant> announce(
            Map<String, SubscriptionData> subscriptions, Map<String, GroupMember.Grant> grants) {
        Map<String, AssignmentData> listeners = new HashMap<>();
        Map<String, Endpoints.Hosted> consoles = new TreeMap<>();
        grants.forEach((id, grant) -> {
            String console = Objects.requireNonNull(subscriptions.get(id)).console();
            AssignmentData assignment = console.isEmpty() ? AssignmentData.NONE : AssignmentData.decode(grant.data());
            if (assignment.isForProcess()) {
                listeners.put(id, assignment);
                consoles.put(
                        console,
                        new Endpoints.Hosted(
                                assignment.share().active(), assignment.share().standbys()));
            }
        });
        if (listeners.isEmpty()) {
            return grants;
        }
        Endpoints servers =
                Endpoints.decode(listeners.values().iterator().next().endpoints());
        ByteBuffer endpoints = new Endpoints(servers.byAddress(), consoles).encode();
        Map<String, GroupMember.Grant> told = new HashMap<>(grants);
        listeners.forEach((id, assignment) -> told.put(
                id,
                new GroupMember.Grant(
                        Objects.requireNonNull(grants.get(id)).partitions(),
                        assignment.with(endpoints).encode())));
        return told;
    }
}
