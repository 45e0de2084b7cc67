<!-- Mount this file in /etc/clickhouse-server/config.d on every server. -->
<clickhouse>
  <timezone>UTC</timezone>
  <access_control_improvements>
    <!-- These keep the reader out of the system tables, and let it set a timeout. -->
    <select_from_system_db_requires_grant>true</select_from_system_db_requires_grant>
    <select_from_information_schema_requires_grant>true</select_from_information_schema_requires_grant>
    <settings_constraints_replace_previous>true</settings_constraints_replace_previous>
  </access_control_improvements>
  <!-- skilltail never reads from a URL. An empty list allows no host. -->
  <remote_url_allow_hosts/>
  <!-- By default the server logs its own work in tables that are never cleared. They outgrow
       skilltail's rows many times over, and would keep the id of a collector that was erased. -->
  <aggregated_zookeeper_log remove="remove"/>
  <asynchronous_insert_log remove="remove"/>
  <asynchronous_metric_log remove="remove"/>
  <background_schedule_pool_log remove="remove"/>
  <blob_storage_log remove="remove"/>
  <error_log remove="remove"/>
  <metric_log remove="remove"/>
  <opentelemetry_span_log remove="remove"/>
  <part_log remove="remove"/>
  <processors_profile_log remove="remove"/>
  <query_log remove="remove"/>
  <query_metric_log remove="remove"/>
  <query_thread_log remove="remove"/>
  <query_views_log remove="remove"/>
  <text_log remove="remove"/>
  <trace_log remove="remove"/>
  <zookeeper_connection_log remove="remove"/>
  <logger>
    <level>warning</level>
    <size>50M</size>
    <count>3</count>
  </logger>
</clickhouse>
