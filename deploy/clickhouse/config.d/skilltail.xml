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
</clickhouse>
