package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** Takes single rights away, on a broker that otherwise allows everything. */
final class Rights {
    private final Admin admin;

    private Rights(Admin admin) {
        this.admin = admin;
    }

    static Rights onOwnBrokerOf(Scene scene) {
        return onOwnBrokerOf(scene, Map.of());
    }

    static Rights onOwnBrokerOf(Scene scene, Map<String, String> brokerSettings) {
        Map<String, String> all = new HashMap<>(brokerSettings);
        all.put("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
        all.put("allow.everyone.if.no.acl.found", "true");
        scene.startOwnBroker(all);
        // The broker is the same user as its clients, so it must create its own topics while it may.
        Admin admin = scene.broker().admin();
        Topics.await(admin.listConsumerGroupOffsets("first").partitionsToOffsetAndMetadata());
        Topics.await(admin.fenceProducers(List.of("first")).all());
        return new Rights(admin);
    }

    void giveAllBack() {
        Topics.await(admin.deleteAcls(List.of(AclBindingFilter.ANY)).all());
        eventually(() -> assertThat(
                        Topics.await(admin.describeAcls(AclBindingFilter.ANY).values()))
                .isEmpty());
    }

    void deny(AclOperation operation, ResourceType type, String prefix) {
        ResourcePattern resource = new ResourcePattern(
                type, prefix, type == ResourceType.CLUSTER ? PatternType.LITERAL : PatternType.PREFIXED);
        // Once a resource has any rule, all that no rule allows is denied.
        List<AclBinding> rules = List.of(
                new AclBinding(
                        resource, new AccessControlEntry("User:*", "*", AclOperation.ALL, AclPermissionType.ALLOW)),
                new AclBinding(resource, new AccessControlEntry("User:*", "*", operation, AclPermissionType.DENY)));
        Topics.await(admin.createAcls(rules).all());
        eventually(() -> assertThat(
                        Topics.await(admin.describeAcls(AclBindingFilter.ANY).values()))
                .containsAll(rules));
    }
}
