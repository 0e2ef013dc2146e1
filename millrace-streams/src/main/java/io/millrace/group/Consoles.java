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
            Map<String, SubscriptionData> applications, Map<String, GroupMember.Grant> grants) {
        Map<String, AssignmentData> listeners = new HashMap<>();
        Map<String, Endpoints.Hosted> consoles = new TreeMap<>();
        grants.forEach((id, grant) -> {
            String console = Objects.requireNonNull(applications.get(id)).console();
            AssignmentData decision = console.isEmpty() ? AssignmentData.NONE : AssignmentData.decode(grant.data());
            if (decision.isForProcess()) {
                listeners.put(id, decision);
                consoles.put(
                        console,
                        new Endpoints.Hosted(
                                decision.share().active(), decision.share().standbys()));
            }
        });
        if (listeners.isEmpty()) {
            return grants;
        }
        Endpoints servers =
                Endpoints.decode(listeners.values().iterator().next().endpoints());
        ByteBuffer endpoints = new Endpoints(servers.byAddress(), consoles).encode();
        Map<String, GroupMember.Grant> told = new HashMap<>(grants);
        listeners.forEach((id, decision) -> told.put(
                id,
                new GroupMember.Grant(
                        Objects.requireNonNull(grants.get(id)).partitions(),
                        decision.with(endpoints).encode())));
        return told;
    }
}
