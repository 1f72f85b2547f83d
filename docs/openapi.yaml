openapi: 3.0.3
info:
  title: Rackproof API
  version: '1'
paths:
  /api/v1/btcpay/:
    get:
      operationId: btcpay_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: The connection to BTCPay Server (staff)
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Btcpay'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    put:
      operationId: btcpay_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Connect a store (billing)
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BtcpayConnectionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Btcpay'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    delete:
      operationId: btcpay_destroy
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Disconnect it (billing)
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/enrolled-hosts/:
    get:
      operationId: enrolled_hosts_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List the machines that wait (operations)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - hosts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedEnrolledMachineList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/enrolled-hosts/{id}/:
    delete:
      operationId: enrolled_hosts_destroy
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Dismiss an enrolled machine (operations)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/enrolled-hosts/{id}/confirm/:
    post:
      operationId: enrolled_hosts_confirm
      description: Pins the host key that it reported. A worker then tests the connection.
      summary: Add an enrolled machine as a host (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConfirmedMachineRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Host'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/first-steps/:
    get:
      operationId: first_steps_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: What is left to set up (staff)
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FirstSteps'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/fleet/cards/{uuid}/:
    get:
      operationId: fleet_cards_retrieve
      description: One GPU's results in every issued report, whichever unit it was
        in.
      parameters:
      - in: path
        name: uuid
        schema:
          type: string
        required: true
      tags:
      - fleet
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CardHistory'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/fleet/gpus/:
    get:
      operationId: fleet_gpus_list
      description: GPUs by unit and number.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: query
        name: flagged
        schema:
          type: boolean
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
        description: Search
      - in: query
        name: state
        schema:
          type: string
          enum:
          - available
          - quarantined
          - reclaiming
          - rented
          - reserved
        description: |-
          * `available` - Available
          * `reserved` - Reserved
          * `rented` - Rented
          * `reclaiming` - Reclaiming
          * `quarantined` - Quarantined
      - in: query
        name: unit
        schema:
          type: string
          format: uuid
      - in: query
        name: verdict
        schema:
          type: string
          enum:
          - failed
          - needs_review
          - not_checked
          - not_inspected
          - passed
        description: |-
          * `passed` - Passed
          * `needs_review` - Needs review
          * `not_checked` - Not checked
          * `failed` - Failed
          * `not_inspected` - Not inspected
      tags:
      - fleet
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedFleetGpuList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/fleet/units/:
    get:
      operationId: fleet_units_list
      description: Units by name, with the state and latest result of each GPU.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: query
        name: flagged
        schema: {}
        description: Some GPU is flagged
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
        description: Search
      - in: query
        name: state
        schema:
          enum:
          - available
          - quarantined
          - reclaiming
          - rented
          - reserved
        description: |-
          Some GPU is in this state

          * `available` - Available
          * `reserved` - Reserved
          * `rented` - Rented
          * `reclaiming` - Reclaiming
          * `quarantined` - Quarantined
      - in: query
        name: verdict
        schema:
          type: string
          enum:
          - failed
          - needs_review
          - not_checked
          - not_inspected
          - passed
        description: |-
          * `passed` - Passed
          * `needs_review` - Needs review
          * `not_checked` - Not checked
          * `failed` - Failed
          * `not_inspected` - Not inspected
      tags:
      - fleet
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedFleetUnitList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/gpu-models/:
    get:
      operationId: gpu_models_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: GPU models that an offer can start from
      tags:
      - offers
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GpuModelList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/gpus/{id}/:
    patch:
      operationId: gpus_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Change a GPU (operations)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedGpuRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Gpu'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    delete:
      operationId: gpus_destroy
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Remove a GPU that was never allocated (operations)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/health-checks/{id}/:
    get:
      operationId: health_checks_retrieve
      description: Its result, and each speed beside the pinned report's.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HealthCheck'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/health-checks/{id}/cancel/:
    post:
      operationId: health_checks_cancel
      description: Stop it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HealthCheck'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/health-checks/{id}/events/:
    get:
      operationId: health_checks_events_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List numbered events
      parameters:
      - in: query
        name: after
        schema:
          type: integer
          maximum: 2147483647
          minimum: 0
          default: 0
        description: The last number you have.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: query
        name: kind
        schema:
          type: array
          items:
            enum:
            - step_started
            - log
            - progress
            - observation
            - step_ended
            - job_ended
            type: string
            description: |-
              * `step_started` - Step Started
              * `log` - Log
              * `progress` - Progress
              * `observation` - Observation
              * `step_ended` - Step Ended
              * `job_ended` - Job Ended
            x-spec-enum-id: 9a7c0eeb0cd78c8f
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 500
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EventPage'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/health-checks/{id}/evidence.json:
    get:
      operationId: health_checks_evidence_json_retrieve
      description: Its result with the tools' output, as `rackproof inspect --json`
        gives it.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/health-checks/{id}/note/:
    post:
      operationId: health_checks_note
      description: Take its faults out of your side's inboxes.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HealthCheck'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/host-enrolments/:
    get:
      operationId: host_enrolments_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List enrolment commands (operations)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - hosts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedEnrolmentList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: host_enrolments_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Make an enrolment command (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - hosts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewEnrolmentRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EnrolmentWithCommand'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/host-enrolments/{id}/revoke/:
    post:
      operationId: host_enrolments_revoke
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Revoke an enrolment command (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolment'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/host-enrolments/report/:
    post:
      operationId: host_enrolments_report
      description: The enrolment command makes this call. The machine then waits for
        staff to confirm it.
      summary: Report a machine
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - hosts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MachineReportRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/KeyToAdmit'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/hosts/:
    get:
      operationId: hosts_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List hosts
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: query
        name: job
        schema:
          type: string
          enum:
          - busy
          - idle
        description: |-
          Job

          * `busy` - Busy
          * `idle` - Idle
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
        description: Name, address or login
      - in: query
        name: retired
        schema:
          type: boolean
        description: Showing
      - in: query
        name: state
        schema:
          type: string
          enum:
          - unreachable
          - untested
          - working
        description: |-
          Connection

          * `unreachable` - Unreachable
          * `untested` - Not tested
          * `working` - Working
      tags:
      - hosts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedHostList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: hosts_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Add a host
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - hosts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewHostRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Host'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/hosts/{id}/:
    get:
      operationId: hosts_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Get a host
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Host'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    patch:
      operationId: hosts_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Edit a host
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedHostChangeRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Host'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/hosts/{id}/accept-key/:
    post:
      operationId: hosts_accept_key
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Accept a changed host key
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AcceptHostKeyRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Host'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/hosts/{id}/bring-back/:
    post:
      operationId: hosts_bring_back
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Bring a retired host back
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Host'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/hosts/{id}/forget-jobs/:
    post:
      operationId: hosts_forget_jobs
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Remove earlier jobs' folders from a host
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ForgottenJobs'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/hosts/{id}/jobs/:
    get:
      operationId: hosts_jobs_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List a host's jobs
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - hosts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedJobList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/hosts/{id}/jobs/{job_id}/abandon/:
    post:
      operationId: hosts_jobs_abandon
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Give up on a silent host's job
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: job_id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/hosts/{id}/retire/:
    post:
      operationId: hosts_retire
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Retire a host
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RetirementRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Host'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/hosts/{id}/test-connection/:
    post:
      operationId: hosts_test_connection
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Test the connection to a host
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConnectionCheck'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/hosts/{id}/tunnel/:
    get:
      operationId: hosts_tunnel_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Read a host's tunnel
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Tunnel'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: hosts_tunnel_create
      description: Routes the host through the jump host, and makes a new key for
        the tunnel.
      summary: Set up a host's tunnel
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - hosts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewTunnelRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TunnelWithCommands'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/inbox/:
    get:
      operationId: inbox_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: What waits for you, most pressing first, and then your teams' news
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^[0-9a-f]{1,50}$
      - in: query
        name: kind
        schema:
          enum:
          - unreachable
          - fault
          - own_fault
          - script
          - retrieval
          - rollback
          - question
          - payment
          - invoice
          - refund
          - delivery
          - extension
          - ssh_keys
          - adoption
          - stale
          - missing
          - review
          - loosened
          - gap
          - acceptance
          - launch
          - unpaid
          - reclaim
          - quarantine
          - inspection
          - ending
          - hold
          - enrolled
          - ordered
          - paid
          - delivered
          - host_replaced
          - extended
          - ended_early
          - data_kept
          type: string
          x-spec-enum-id: 1e6adf18c6f9c325
          minLength: 1
        description: |-
          * `unreachable` - Unreachable hosts
          * `fault` - Faults in rented GPUs
          * `own_fault` - Faults in your GPUs
          * `script` - Provisioning that failed
          * `retrieval` - Results to retrieve
          * `rollback` - Rollback requests
          * `question` - Questions from customers
          * `payment` - Payments to confirm
          * `invoice` - Invoices to decide
          * `refund` - Refunds to make
          * `delivery` - Orders to deliver
          * `extension` - Extensions to grant
          * `ssh_keys` - SSH keys to install
          * `adoption` - Adoptions to decide
          * `stale` - Stale acceptances
          * `missing` - Missing items and failed checks
          * `review` - Reviews
          * `loosened` - Loosened criteria
          * `gap` - Gaps to sign
          * `acceptance` - Runs to accept
          * `launch` - Launch questions
          * `unpaid` - Payments to make
          * `reclaim` - GPUs to reclaim
          * `quarantine` - GPUs in quarantine
          * `inspection` - Inspections to read
          * `ending` - Rentals about to end
          * `hold` - Holds that ended
          * `enrolled` - New machines to confirm
          * `ordered` - Orders placed
          * `paid` - Payments confirmed
          * `delivered` - Hosts delivered
          * `host_replaced` - Hosts replaced
          * `extended` - Rentals extended
          * `ended_early` - Early ends
          * `data_kept` - Data kept
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 50
      - in: query
        name: q
        schema:
          type: string
          maxLength: 100
        description: Words, a reference or a team.
      - in: query
        name: team
        schema:
          type: string
          format: uuid
      tags:
      - inbox
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedInboxItemList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/inbox/mark-read/:
    post:
      operationId: inbox_mark_read
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Take the news out of your inbox
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - inbox
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewsReadRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/inspection-schedule/:
    get:
      operationId: inspection_schedule_retrieve
      description: How often idle units are inspected again.
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InspectionSchedule'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    put:
      operationId: inspection_schedule_update
      description: Replace the schedule. It then acts with your rights.
      tags:
      - inspections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InspectionScheduleRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InspectionSchedule'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/inspections/:
    get:
      operationId: inspections_list
      description: Drafts and issued inspections.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: query
        name: issued
        schema:
          type: boolean
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
        description: Search
      - in: query
        name: unit
        schema:
          type: string
          format: uuid
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedInspectionSummaryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/inspections/{id}/:
    get:
      operationId: inspections_retrieve
      description: A draft, with its results as they now stand.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Inspection'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    patch:
      operationId: inspections_update
      description: Change the fields given.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedInspectionChangeRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Inspection'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    delete:
      operationId: inspections_destroy
      description: Discard a draft that holds no live evidence.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/inspections/{id}/evidence/:
    post:
      operationId: inspections_evidence_create
      description: Import tool output of up to 32 MiB, recognised by content. An archive
        answers with its first file.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewEvidenceRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/NewEvidenceRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InspectionEvidence'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/inspections/{id}/evidence/{evidence_id}/:
    get:
      operationId: inspections_evidence_retrieve
      description: The raw output, byte for byte.
      parameters:
      - in: path
        name: evidence_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    delete:
      operationId: inspections_evidence_destroy
      description: Remove imported output. What was gathered live stays.
      parameters:
      - in: path
        name: evidence_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/inspections/{id}/issue/:
    post:
      operationId: inspections_issue
      description: Freeze and sign the draft. The report supersedes the unit's current
        one.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/IssueRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Report'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/inspections/{id}/photos/:
    post:
      operationId: inspections_photos_create
      description: Add a photo of up to 25 MiB. It is turned upright and loses all
        its metadata.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/NewPhotoRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InspectionPhoto'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/inspections/{id}/photos/{photo_id}/:
    get:
      operationId: inspections_photos_retrieve
      description: The photo as it is kept.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: photo_id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            image/jpeg:
              schema:
                type: string
                format: binary
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    patch:
      operationId: inspections_photos_update
      description: Caption a draft's photo. An empty caption removes it.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: photo_id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedPhotoChangeRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InspectionPhoto'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    delete:
      operationId: inspections_photos_destroy
      description: Remove a photo from a draft.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: photo_id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/inspections/{id}/preview.pdf:
    get:
      operationId: inspections_preview_pdf_retrieve
      description: The draft as a PDF, marked as a draft.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/pdf:
              schema:
                type: string
                format: binary
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/invitations/accept/:
    post:
      operationId: invitations_accept
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Join a team
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - teams
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InvitationSecretRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Member'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/launch-questions/{id}/answer/:
    post:
      operationId: launch_questions_answer
      description: Answer a question on a launch procedure.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - launch-questions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TextRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LaunchNote'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/live-inspections/:
    get:
      operationId: live_inspections_list
      description: Live inspections, newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: query
        name: inspection
        schema:
          type: string
          format: uuid
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: unit
        schema:
          type: string
          format: uuid
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedLiveInspectionList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: live_inspections_create
      description: Inspect one unit or many. Units that cannot start are listed; if
        none can, the answer is 409.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - inspections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewLiveInspectionsRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StartedLiveInspections'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/live-inspections/{id}/:
    get:
      operationId: live_inspections_retrieve
      description: How far it has got. The verdicts are in its inspection.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiveInspection'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/live-inspections/{id}/cancel/:
    post:
      operationId: live_inspections_cancel
      description: Stop it. The report then states what was not completed.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiveInspection'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/live-inspections/{id}/events/:
    get:
      operationId: live_inspections_events_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List numbered events
      parameters:
      - in: query
        name: after
        schema:
          type: integer
          maximum: 2147483647
          minimum: 0
          default: 0
        description: The last number you have.
      - in: query
        name: kind
        schema:
          type: array
          items:
            enum:
            - step_started
            - log
            - progress
            - observation
            - step_ended
            - job_ended
            type: string
            description: |-
              * `step_started` - Step Started
              * `log` - Log
              * `progress` - Progress
              * `observation` - Observation
              * `step_ended` - Step Ended
              * `job_ended` - Job Ended
            x-spec-enum-id: 9a7c0eeb0cd78c8f
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 500
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EventPage'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/login-jobs/{id}/events/:
    get:
      operationId: login_jobs_events_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List numbered events
      parameters:
      - in: query
        name: after
        schema:
          type: integer
          maximum: 2147483647
          minimum: 0
          default: 0
        description: The last number you have.
      - in: query
        name: kind
        schema:
          type: array
          items:
            enum:
            - step_started
            - log
            - progress
            - observation
            - step_ended
            - job_ended
            type: string
            description: |-
              * `step_started` - Step Started
              * `log` - Log
              * `progress` - Progress
              * `observation` - Observation
              * `step_ended` - Step Ended
              * `job_ended` - Job Ended
            x-spec-enum-id: 9a7c0eeb0cd78c8f
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 500
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provisioning
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EventPage'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/logins/:
    get:
      operationId: logins_list
      description: The logins that scripts have made, newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: order
        schema:
          type: string
        description: Its reference.
      tags:
      - provisioning
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedLoginList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/logins/{id}/:
    get:
      operationId: logins_retrieve
      description: Where it stands, with each of its jobs.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provisioning
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Login'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/logins/{id}/take-over/:
    post:
      operationId: logins_take_over
      description: Run no more scripts for it, and reclaim it by hand.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provisioning
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Login'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/logins/{id}/try-again/:
    post:
      operationId: logins_try_again
      description: Go on with the script's newest version. After a failure, this releases
        the GPUs and prepares anew.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provisioning
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Login'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/logins/{id}/wipe-now/:
    post:
      operationId: logins_wipe_now
      description: End its grace period.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provisioning
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Login'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/manifest-schema/:
    get:
      operationId: manifest_schema_retrieve
      description: The manifest's JSON Schema, for editors.
      tags:
      - manifest-schema
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/manifests/{id}/:
    get:
      operationId: manifests_retrieve
      description: A manifest version with its text.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - manifests
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ManifestVersion'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/manifests/{id}/approve-launch/:
    post:
      operationId: manifests_approve_launch
      description: Approve the launch procedure. Not for the manifest's author.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - manifests
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TextRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LaunchNote'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/manifests/{id}/changes/:
    get:
      operationId: manifests_changes_retrieve
      description: What this version changes, keeps and loosens, compared with today's
        reference.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - manifests
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChangeRecord'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/manifests/{id}/hand-over/:
    post:
      operationId: manifests_hand_over
      description: Hand the reference over to the team. For the acceptance owner.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - manifests
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TextRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LaunchNote'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/manifests/{id}/launch-questions/:
    post:
      operationId: manifests_launch_questions_create
      description: Ask about the launch procedure. An open question holds the handover.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - manifests
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TextRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LaunchNote'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/manifests/{id}/launch-review/:
    get:
      operationId: manifests_launch_review_retrieve
      description: The review of a version's launch procedure.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - manifests
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LaunchReview'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/manifests/{id}/runs/:
    get:
      operationId: manifests_runs_list
      description: A version's runs, newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - manifests
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRunSummaryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: manifests_runs_create
      description: Start a run on the order's host. With an empty body it is a full
        run.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - manifests
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRunRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/me/:
    get:
      operationId: me_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Who the caller is
      tags:
      - me
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Me'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    patch:
      operationId: me_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Change your name or time zone
      tags:
      - me
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedMeRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Me'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/me/notices/:
    get:
      operationId: me_notices_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Read your e-mail notices
      tags:
      - me
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NoticeSettings'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    put:
      operationId: me_notices_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Turn e-mail off or on
      tags:
      - me
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoticeSettingsRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NoticeSettings'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/offers/:
    get:
      operationId: offers_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List offers
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: query
        name: in_stock
        schema:
          type: boolean
        description: In stock
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
        description: Name or GPU model
      - in: query
        name: vendor
        schema:
          type: string
          x-spec-enum-id: 6d81532dfc4ee1c6
          enum:
          - amd
          - nvidia
        description: |-
          Vendor

          * `nvidia` - NVIDIA
          * `amd` - AMD
      tags:
      - offers
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedOfferList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: offers_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Add an offer (staff)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - offers
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OfferRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Offer'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/offers/{id}/:
    get:
      operationId: offers_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Read an offer
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - offers
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Offer'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    patch:
      operationId: offers_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Change an offer (staff)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - offers
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedOfferRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Offer'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/offers/{id}/history/:
    get:
      operationId: offers_history_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: An offer's history (staff)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - offers
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedHistoryEntryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/offers/{id}/provisioning/:
    get:
      operationId: offers_provisioning_retrieve
      description: How its rentals are prepared. `script` is empty where it has no
        rule of its own.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provisioning
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProvisioningRule'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    put:
      operationId: offers_provisioning_update
      description: Set the whole rule. It acts with your rights. An empty `script`
        removes it.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provisioning
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ProvisioningRuleRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProvisioningRule'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/ordering-settings/:
    get:
      operationId: ordering_settings_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Payment instructions and holds (staff)
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OrderingSettings'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    patch:
      operationId: ordering_settings_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Change them (billing)
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedOrderingSettingsRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OrderingSettings'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/ordering-settings/history/:
    get:
      operationId: ordering_settings_history_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Who changed them (staff)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedHistoryEntryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/:
    get:
      operationId: orders_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List orders
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: payment
        schema:
          type: string
          x-spec-enum-id: 22d321b871bf5794
          enum:
          - confirmed
          - signalled
          - unpaid
        description: |-
          Payment

          * `unpaid` - Unpaid
          * `signalled` - Awaiting confirmation
          * `confirmed` - Confirmed
      - in: query
        name: provisioning
        schema:
          type: string
          x-spec-enum-id: 8556869dc16ab0fd
          enum:
          - cancelled
          - delivered
          - ended
          - preparing
          - waiting
        description: |-
          Provisioning

          * `waiting` - Waiting
          * `preparing` - Preparing
          * `delivered` - Delivered
          * `ended` - Ended
          * `cancelled` - Cancelled
      - in: query
        name: q
        schema:
          type: string
        description: Reference, team or GPU model
      - in: query
        name: team
        schema:
          type: string
          format: uuid
        description: Team
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedOrderList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: orders_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Place or renew an order
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewOrderRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Order'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/:
    get:
      operationId: orders_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Read an order
      parameters:
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Order'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/assign-owner/:
    post:
      operationId: orders_assign_owner
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Assign an owner (admin)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OwnerAssignmentRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Order'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/cancel/:
    post:
      operationId: orders_cancel
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Cancel before delivery
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OptionalReasonRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Order'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/confirm-payment/:
    post:
      operationId: orders_confirm_payment
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Confirm the payment (billing)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Order'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/confirm-ssh-keys/:
    post:
      operationId: orders_confirm_ssh_keys
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Say that the host has these keys (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InstalledSshKeysRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Order'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/deliver/:
    post:
      operationId: orders_deliver
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Deliver (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewDeliveryRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Delivery'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/deliveries/:
    get:
      operationId: orders_deliveries_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: An order's deliveries
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedDeliveryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/end/:
    post:
      operationId: orders_end
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: End now (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OptionalReasonRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Order'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/:
    get:
      operationId: orders_environments_list
      description: An order's environments.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedEnvironmentList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: orders_environments_create
      description: Add an environment.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewEnvironmentRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Environment'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/:
    get:
      operationId: orders_environments_retrieve
      description: An environment and its reference.
      parameters:
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Environment'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/decline-rollback/:
    post:
      operationId: orders_environments_decline_rollback
      description: Decline the open request to roll back. For the switch owner.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RequestedRollback'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/draft/:
    get:
      operationId: orders_environments_draft_retrieve
      description: 'A text to start the next version from: the latest one, or the
        preset''s starter.'
      parameters:
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ManifestSource'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: orders_environments_draft_create
      description: Put a package list into a manifest's `dependencies`. Nothing is
        stored.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PastedPackagesRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ManifestSource'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/manifests/:
    get:
      operationId: orders_environments_manifests_list
      description: The manifest versions, newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: q
        schema:
          type: string
        description: Search
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedManifestVersionSummaryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: orders_environments_manifests_create
      description: Store a manifest as the next version. It never changes afterwards.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ManifestSourceRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ManifestVersion'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/plan-retrieval/:
    post:
      operationId: orders_environments_plan_retrieval
      description: Name the folder that must be off the host before the rental ends.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FolderRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FinalRetrieval'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/rebuild/:
    post:
      operationId: orders_environments_rebuild
      description: Run the reference's manifest on today's host, and compare it with
        its own earlier results.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/request-rollback/:
    post:
      operationId: orders_environments_request_rollback
      description: Ask the switch owner to roll back.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RequestedRollback'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/retrievals/:
    post:
      operationId: orders_environments_retrievals_create
      description: Export the planned folder and verify it from its destination.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Retrieval'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/rollback/:
    post:
      operationId: orders_environments_rollback
      description: Restore the adoption before the current one. For the switch owner.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RollbackRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Switch'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/runs/:
    get:
      operationId: orders_environments_runs_list
      description: An environment's runs, newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: q
        schema:
          type: string
        description: Search
      - in: path
        name: reference
        schema:
          type: string
        required: true
      - in: query
        name: verdict
        schema:
          type: string
          x-spec-enum-id: c495ed3dbbf3129a
          enum:
          - failed
          - needs_review
          - not_checked
          - passed
        description: |-
          Verdict

          * `passed` - Passed
          * `failed` - Failed
          * `needs_review` - Needs review
          * `not_checked` - Not checked
      - in: query
        name: version
        schema:
          type: integer
        description: Version
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRunSummaryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/start-download/:
    post:
      operationId: orders_environments_start_download
      description: Hash the planned folder on the host, for a download through the
        portal.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Retrieval'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/surveys/:
    get:
      operationId: orders_environments_surveys_list
      description: An environment's surveys and drift checks, newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSurveyList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: orders_environments_surveys_create
      description: Survey the host, to draft a manifest from what is really there.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSurveyRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Survey'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/environments/{name}/switches/:
    get:
      operationId: orders_environments_switches_list
      description: Every adoption and rollback, newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: query
        name: kind
        schema:
          type: string
          x-spec-enum-id: 926a11f7973c6a54
          enum:
          - adoption
          - rollback
        description: |-
          Kind

          * `adoption` - Adoption
          * `rollback` - Rollback
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: q
        schema:
          type: string
        description: Search
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSwitchList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/extensions/:
    get:
      operationId: orders_extensions_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: An order's extensions
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedExtensionList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: orders_extensions_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Ask for more days
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewExtensionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Extension'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/extensions/{extension_id}/cancel/:
    post:
      operationId: orders_extensions_cancel
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Cancel it before it is granted
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: extension_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OptionalReasonRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Extension'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/extensions/{extension_id}/confirm-payment/:
    post:
      operationId: orders_extensions_confirm_payment
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Confirm its payment (billing)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: extension_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Extension'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/extensions/{extension_id}/grant/:
    post:
      operationId: orders_extensions_grant
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Add its days (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: extension_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Extension'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/extensions/{extension_id}/receipt/:
    get:
      operationId: orders_extensions_receipt_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: The receipt of its payment
      parameters:
      - in: path
        name: extension_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/pdf:
              schema:
                type: string
                format: binary
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/extensions/{extension_id}/signal-payment/:
    post:
      operationId: orders_extensions_signal_payment
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Say “I have paid” for an extension
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: extension_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TransactionRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Extension'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/health-checks/:
    get:
      operationId: orders_health_checks_list
      description: The checks of a rental's GPUs, newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedHealthCheckSummaryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: orders_health_checks_create
      description: Read the rental's GPUs, or test them under load. Operations may
        only read them.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - inspections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewHealthCheckRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HealthCheck'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/history/:
    get:
      operationId: orders_history_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: An order's history
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedHistoryEntryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/invoices/:
    get:
      operationId: orders_invoices_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: An order's invoices in BTCPay Server
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedInvoiceList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: orders_invoices_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: 'Get an invoice to pay: the one under way, or a new one'
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewInvoiceRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Invoice'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/invoices/{invoice_id}/decide/:
    post:
      operationId: orders_invoices_decide
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Decide about an invoice (billing)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: invoice_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InvoiceDecisionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Invoice'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/prepare/:
    post:
      operationId: orders_prepare
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Set GPUs aside (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PreparationRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Order'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/prepare-by-script/:
    post:
      operationId: orders_prepare_by_script
      description: Prepare, check and deliver an order, paid or not. Gives a login
        for each of its servers.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - provisioning
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Preparing'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/questions/:
    get:
      operationId: orders_questions_list
      description: An order's questions to the provider, newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
        description: Search
      - in: path
        name: reference
        schema:
          type: string
        required: true
      - in: query
        name: state
        schema:
          type: string
          enum:
          - answered
          - open
        description: |-
          State

          * `open` - Open
          * `answered` - Answered
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedQuestionList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: orders_questions_create
      description: Ask the provider a question.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewQuestionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Question'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/receipt/:
    get:
      operationId: orders_receipt_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: The receipt of its payment
      parameters:
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/pdf:
              schema:
                type: string
                format: binary
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/refunds/:
    get:
      operationId: orders_refunds_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: An order's refunds
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRefundList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/refunds/{refund_id}/record/:
    post:
      operationId: orders_refunds_record
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Record a refund (billing)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      - in: path
        name: refund_id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RefundRecordRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refund'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/release-hold/:
    post:
      operationId: orders_release_hold
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Release its hold (operations, billing)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Order'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/remove-builds/:
    post:
      operationId: orders_remove_builds
      description: Remove the builds that no reference, rollback or pending adoption
        needs. The history has the outcome.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BuildRemoval'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/replace-host/:
    post:
      operationId: orders_replace_host
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Replace the host (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReplacementRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Delivery'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/report/:
    get:
      operationId: orders_report_retrieve
      description: The report that the order's latest delivery pinned, or 404 when
        there is none.
      parameters:
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - reports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Report'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/signal-payment/:
    post:
      operationId: orders_signal_payment
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Say “I have paid”
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TransactionRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Order'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/ssh-keys/:
    get:
      operationId: orders_ssh_keys_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: An order's SSH keys
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSshKeyList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: orders_ssh_keys_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Add SSH keys to it and its team
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSshKeysRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AddedSshKeys'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/ssh-keys/{ssh_key_id}/:
    delete:
      operationId: orders_ssh_keys_destroy
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Remove an SSH key from it and its team
      parameters:
      - in: path
        name: reference
        schema:
          type: string
        required: true
      - in: path
        name: ssh_key_id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/tasks/:
    get:
      operationId: orders_tasks_list
      description: An order's tasks, each with its reference.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTaskReferenceList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/orders/{reference}/tasks/{task}/:
    get:
      operationId: orders_tasks_retrieve
      description: Which version is the reference for this task, now or at a past
        moment.
      parameters:
      - in: query
        name: at
        schema:
          type: string
          format: date-time
        description: 'A time, or a date for the end of that day in UTC. Default: now.'
      - in: path
        name: reference
        schema:
          type: string
        required: true
      - in: path
        name: task
        schema:
          type: string
        required: true
      tags:
      - orders
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TaskReference'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/provider-webhooks/:
    get:
      operationId: provider_webhooks_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List the provider's webhooks (operations)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - provider-webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedProviderWebhookList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: provider_webhooks_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Add one (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - provider-webhooks
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ProviderWebhookRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProviderWebhookWithSecret'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/provider-webhooks/{id}/:
    get:
      operationId: provider_webhooks_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Read one (operations)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provider-webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProviderWebhook'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    patch:
      operationId: provider_webhooks_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Change or pause one (operations)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provider-webhooks
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedProviderWebhookRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProviderWebhook'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    delete:
      operationId: provider_webhooks_destroy
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Remove one and its log (operations)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provider-webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/provider-webhooks/{id}/messages/:
    get:
      operationId: provider_webhooks_messages_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Its delivery log (operations)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: state
        schema:
          type: string
          x-spec-enum-id: 99733768b07b9048
          enum:
          - delivered
          - failed
          - pending
        description: |-
          * `pending` - Pending
          * `delivered` - Delivered
          * `failed` - Failed
      - in: query
        name: type
        schema:
          type: string
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provider-webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedWebhookMessageList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/provider-webhooks/{id}/messages/{provider_message_id}/resend/:
    post:
      operationId: provider_webhooks_messages_resend
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Send a message again (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: provider_message_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provider-webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookMessage'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/provider-webhooks/{id}/replace-secret/:
    post:
      operationId: provider_webhooks_replace_secret
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Make a new secret (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provider-webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProviderWebhookWithSecret'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/provider-webhooks/{id}/test/:
    post:
      operationId: provider_webhooks_test
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Send a test event (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provider-webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookMessage'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/questions/{id}/:
    get:
      operationId: questions_retrieve
      description: A question and its answer.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - questions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Question'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/questions/{id}/answer/:
    post:
      operationId: questions_answer
      description: Answer a customer's question. For staff.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - questions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TextRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Question'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/reclaims/:
    get:
      operationId: reclaims_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List reclaims (staff)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: order
        schema:
          type: string
        description: Order reference
      - in: query
        name: q
        schema:
          type: string
        description: Unit, host, team or reference
      - in: query
        name: state
        schema:
          type: string
          enum:
          - closed
          - open
        description: |-
          State

          * `open` - Open
          * `closed` - Closed
      - in: query
        name: unit
        schema:
          type: string
          format: uuid
      tags:
      - reclaims
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedReclaimList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/reclaims/{id}/:
    get:
      operationId: reclaims_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Read a reclaim (staff)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - reclaims
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Reclaim'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/reclaims/{id}/clear-gpus/:
    post:
      operationId: reclaims_clear_gpus
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Clear GPUs that could not be fully checked (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - reclaims
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GpuDecisionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Reclaim'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/reclaims/{id}/record-wipe/:
    post:
      operationId: reclaims_record_wipe
      description: Rackproof first removes its own job folders from the host.
      summary: Record the wipe (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - reclaims
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WipeRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Reclaim'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/reclaims/{id}/revoke-access/:
    post:
      operationId: reclaims_revoke_access
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Record the revocation (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - reclaims
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RevocationRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Reclaim'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/reports/:
    get:
      operationId: reports_list
      description: The issued reports that you may read.
      parameters:
      - in: query
        name: current
        schema:
          type: boolean
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: offer
        schema:
          type: string
          format: uuid
      - in: query
        name: q
        schema:
          type: string
        description: Search
      - in: query
        name: unit
        schema:
          type: string
          format: uuid
      - in: query
        name: verdict
        schema:
          type: string
          x-spec-enum-id: c495ed3dbbf3129a
          enum:
          - failed
          - needs_review
          - not_checked
          - passed
        description: |-
          * `passed` - Passed
          * `needs_review` - Needs review
          * `not_checked` - Not checked
          * `failed` - Failed
      tags:
      - reports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedReportSummaryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/reports/{reference}/:
    get:
      operationId: reports_retrieve
      description: An issued report and the addresses of its files.
      parameters:
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - reports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Report'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/reports/{reference}/correct/:
    post:
      operationId: reports_correct
      description: Open a draft that is a copy of this report.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - reports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Inspection'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/reports/{reference}/files/{name}:
    get:
      operationId: reports_files_retrieve
      description: report.pdf, report.json, report.csv, report.dsse.json (the signed
        record), a photo or raw evidence.
      parameters:
      - in: path
        name: reference
        schema:
          type: string
        required: true
      - in: path
        name: name
        schema:
          type: string
        required: true
      tags:
      - reports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/reports/{reference}/links/:
    get:
      operationId: reports_links_list
      description: The report's share links, for staff.
      parameters:
      - in: path
        name: reference
        schema:
          type: string
        required: true
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - reports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedShareLinkList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: reports_links_create
      description: Make a link that opens this report without signing in.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      tags:
      - reports
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewShareLinkRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ShareLink'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/reports/{reference}/links/{link_id}/revoke/:
    post:
      operationId: reports_links_revoke
      description: Stop a link for good.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: reference
        schema:
          type: string
        required: true
      - in: path
        name: link_id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - reports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ShareLink'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/retrievals/{id}/:
    get:
      operationId: retrievals_retrieve
      description: A final retrieval with its checks.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - retrievals
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Retrieval'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/retrievals/{id}/cancel/:
    post:
      operationId: retrievals_cancel
      description: Ask to cancel a final retrieval.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - retrievals
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Retrieval'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/retrievals/{id}/confirm/:
    post:
      operationId: retrievals_confirm
      description: 'Say where the copy is: a member for a download, the acceptance
        owner for `export.run`.'
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - retrievals
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConfirmationRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Receipt'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/retrievals/{id}/content/:
    get:
      operationId: retrievals_content_retrieve
      description: 'A download''s files end to end, in the listed order. After a minute
        it stops: ask for the rest.'
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: query
        name: start
        schema:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
          default: 0
        description: The first byte to send.
      tags:
      - retrievals
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/retrievals/{id}/events/:
    get:
      operationId: retrievals_events_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List numbered events
      parameters:
      - in: query
        name: after
        schema:
          type: integer
          maximum: 2147483647
          minimum: 0
          default: 0
        description: The last number you have.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: query
        name: kind
        schema:
          type: array
          items:
            enum:
            - step_started
            - log
            - progress
            - observation
            - step_ended
            - job_ended
            type: string
            description: |-
              * `step_started` - Step Started
              * `log` - Log
              * `progress` - Progress
              * `observation` - Observation
              * `step_ended` - Step Ended
              * `job_ended` - Job Ended
            x-spec-enum-id: 9a7c0eeb0cd78c8f
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 500
      tags:
      - retrievals
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EventPage'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/retrievals/{id}/files/:
    get:
      operationId: retrievals_files_retrieve
      description: Every file of a download. For the team's members.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - retrievals
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ListedFiles'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/:
    get:
      operationId: runs_retrieve
      description: A run with its steps, checks and decisions.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/accept/:
    post:
      operationId: runs_accept
      description: Accept a run. For the acceptance owner.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Decision'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/accept-baseline/:
    post:
      operationId: runs_accept_baseline
      description: Accept a run that `can_be_baseline`, passing its first values.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Decision'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/adopt/:
    post:
      operationId: runs_adopt
      description: Make an accepted run's version the reference for named tasks. For
        the switch owner.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AdoptRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Switch'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/cancel/:
    post:
      operationId: runs_cancel
      description: Ask to cancel. The run stays `running` until the host confirms.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/changes/:
    get:
      operationId: runs_changes_retrieve
      description: What this run found changed, compared with the reference that it
        started from.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChangeRecord'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/check-drift/:
    post:
      operationId: runs_check_drift
      description: Repeat an accepted run's scope and inventory now, without waiting
        for the schedule.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Survey'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/checks/{key}/accept-gap/:
    post:
      operationId: runs_checks_accept_gap
      description: Sign for going on despite a check.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: key
        schema:
          type: string
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Decision'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/checks/{key}/ask/:
    post:
      operationId: runs_checks_ask
      description: Turn a discrepancy into a question to the provider, with what was
        expected and observed.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: key
        schema:
          type: string
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CheckQuestionRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Question'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/checks/{key}/reassign/:
    post:
      operationId: runs_checks_reassign
      description: Give a check another owner. For team admins.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: key
        schema:
          type: string
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReassignRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Decision'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/checks/{key}/review/:
    post:
      operationId: runs_checks_review
      description: Review a check, or sign off a loosened criterion.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: key
        schema:
          type: string
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReviewRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Decision'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/decline/:
    post:
      operationId: runs_decline
      description: Decline to adopt a run. For the switch owner.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Decision'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/events/:
    get:
      operationId: runs_events_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List numbered events
      parameters:
      - in: query
        name: after
        schema:
          type: integer
          maximum: 2147483647
          minimum: 0
          default: 0
        description: The last number you have.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: query
        name: kind
        schema:
          type: array
          items:
            enum:
            - step_started
            - log
            - progress
            - observation
            - step_ended
            - job_ended
            type: string
            description: |-
              * `step_started` - Step Started
              * `log` - Log
              * `progress` - Progress
              * `observation` - Observation
              * `step_ended` - Step Ended
              * `job_ended` - Job Ended
            x-spec-enum-id: 9a7c0eeb0cd78c8f
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 500
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EventPage'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/files/{file}:
    get:
      operationId: runs_files_retrieve
      description: A file that a check lists in `files`.
      parameters:
      - in: path
        name: file
        schema:
          type: string
        required: true
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/record/:
    get:
      operationId: runs_record_retrieve
      description: 'The signed record of an accepted run: an in-toto statement in
        a DSSE envelope.'
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SignedRecord'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/record/evidence/:
    get:
      operationId: runs_record_evidence_retrieve
      description: The exact bytes whose SHA-256 the record gives as its `run` subject.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/record/pdf/:
    get:
      operationId: runs_record_pdf_retrieve
      description: The acceptance record, for reading.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/pdf:
              schema:
                type: string
                format: binary
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/reject/:
    post:
      operationId: runs_reject
      description: Reject a run. For the acceptance owner.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Decision'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/runs/{id}/requirements/:
    get:
      operationId: runs_requirements_retrieve
      description: The packages that the run found installed, as a requirements file.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/plain:
              schema:
                type: string
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/schema/:
    get:
      operationId: schema_retrieve
      description: |-
        OpenApi3 schema for this API. Format can be selected via content negotiation.

        - YAML: application/vnd.oai.openapi
        - JSON: application/vnd.oai.openapi+json
      parameters:
      - in: query
        name: lang
        schema:
          type: string
          enum:
          - en
      tags:
      - schema
      security:
      - {}
      responses:
        '200':
          content:
            application/vnd.oai.openapi+json:
              schema:
                type: object
                additionalProperties: {}
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/scripts/:
    get:
      operationId: scripts_list
      description: Every version of every provisioning script, newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - provisioning
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedScriptList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: scripts_create
      description: Save a script, or the next version of one.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - provisioning
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScriptRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Script'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/scripts/{id}/:
    get:
      operationId: scripts_retrieve
      description: One version.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provisioning
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Script'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/servers/{id}/:
    patch:
      operationId: servers_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Change a server (operations)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedServerRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Server'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    delete:
      operationId: servers_destroy
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Remove a server with no history, and its GPUs (operations)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/signing-keys/:
    get:
      operationId: signing_keys_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List the public keys, retired ones included
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - signing-keys
      security:
      - token: []
      - cookieAuth: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSigningKeyList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/signing-keys/rotate/:
    post:
      operationId: signing_keys_rotate
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Replace the signing key (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - signing-keys
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SigningKey'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/staff/:
    get:
      operationId: staff_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List the staff
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
        description: Part of a name or an e-mail address.
      tags:
      - staff
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedStaffList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: staff_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Add to the staff
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - staff
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewStaffRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AddedStaff'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/staff/{id}/:
    put:
      operationId: staff_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Set a colleague's staff roles
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - staff
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StaffRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Staff'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/staff/history/:
    get:
      operationId: staff_history_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Who gave and took staff roles
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - staff
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedHistoryEntryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/surveys/{id}/:
    get:
      operationId: surveys_retrieve
      description: A survey with its draft, or a drift check with its differences.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - surveys
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Survey'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/surveys/{id}/cancel/:
    post:
      operationId: surveys_cancel
      description: Ask to cancel a survey.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - surveys
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Survey'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/teams/:
    get:
      operationId: teams_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List teams
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: q
        schema:
          type: string
        description: Part of a name or an e-mail address.
      tags:
      - teams
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTeamList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: teams_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Create a team
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - teams
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewTeamRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Team'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/teams/{id}/:
    get:
      operationId: teams_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Read a team
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - teams
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Team'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    patch:
      operationId: teams_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Change a team (admin)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - teams
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedTeamRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Team'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/teams/{id}/history/:
    get:
      operationId: teams_history_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: A team's history
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - teams
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedHistoryEntryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/teams/{id}/invitations/:
    get:
      operationId: teams_invitations_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List invitations (admin)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - teams
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedInvitationList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: teams_invitations_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Invite (admin)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - teams
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InvitationRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SentInvitation'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/teams/{id}/invitations/{invitation_id}/revoke/:
    post:
      operationId: teams_invitations_revoke
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Withdraw an invitation (admin)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: invitation_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - teams
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Invitation'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/teams/{id}/members/:
    get:
      operationId: teams_members_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List members
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - teams
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedMemberList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/teams/{id}/members/{member_id}/:
    patch:
      operationId: teams_members_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Change a member's role (admin)
      parameters:
      - in: path
        name: member_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - teams
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedMemberRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Member'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    delete:
      operationId: teams_members_destroy
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Remove a member (admin), or leave
      parameters:
      - in: path
        name: member_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - teams
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/teams/{id}/ssh-keys/:
    get:
      operationId: teams_ssh_keys_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: A team's SSH keys
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - teams
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTeamKeyList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: teams_ssh_keys_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Add SSH keys to a team and its orders
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - teams
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSshKeysRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AddedTeamKeys'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/teams/{id}/ssh-keys/{team_key_id}/:
    delete:
      operationId: teams_ssh_keys_destroy
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Remove an SSH key from a team and its orders
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: team_key_id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - teams
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/teams/{id}/webhooks/:
    get:
      operationId: teams_webhooks_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List webhooks (admin)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedWebhookList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: teams_webhooks_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Add a webhook (admin)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - webhooks
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WebhookRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookWithSecret'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/tokens/:
    get:
      operationId: tokens_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List your tokens
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - tokens
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTokenList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: tokens_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Create a token
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - tokens
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewTokenRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CreatedToken'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/tokens/{id}/revoke/:
    post:
      operationId: tokens_revoke
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Revoke a token
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - tokens
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Token'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/:
    get:
      operationId: units_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List units (staff)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: offer
        schema:
          type: string
          format: uuid
      - in: query
        name: q
        schema:
          type: string
        description: Name, offer, serial or GPU UUID
      - in: query
        name: retired
        schema:
          type: boolean
        description: Showing
      - in: query
        name: state
        schema:
          type: string
          enum:
          - available
          - quarantined
          - reclaiming
          - rented
          - reserved
        description: |-
          With GPUs that are

          * `available` - Available
          * `reserved` - Reserved
          * `rented` - Rented
          * `reclaiming` - Reclaiming
          * `quarantined` - Quarantined
      tags:
      - units
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedUnitList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: units_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Add a unit (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - units
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewUnitRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Unit'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/{id}/:
    get:
      operationId: units_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Read a unit (staff)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Unit'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    patch:
      operationId: units_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Change a unit (operations)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedUnitRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Unit'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/{id}/bring-back/:
    post:
      operationId: units_bring_back
      description: Its inspection hosts come back with it.
      summary: Bring a retired unit back (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Unit'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/{id}/gpus/:
    post:
      operationId: units_gpus_create
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Add a GPU (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GpuRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Gpu'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/{id}/history/:
    get:
      operationId: units_history_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: A unit's history (staff)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedHistoryEntryList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/{id}/inspections/:
    post:
      operationId: units_inspections_create
      description: Open a draft report on a unit. A unit has one draft at a time.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - inspections
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Inspection'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/{id}/provisioning/:
    get:
      operationId: units_provisioning_retrieve
      description: How its rentals are prepared. `script` is empty where it has no
        rule of its own.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provisioning
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProvisioningRule'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    put:
      operationId: units_provisioning_update
      description: Set the whole rule. It acts with your rights. An empty `script`
        removes it.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - provisioning
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ProvisioningRuleRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProvisioningRule'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/{id}/quarantine/:
    post:
      operationId: units_quarantine
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Quarantine GPUs (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GpuDecisionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Unit'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/{id}/release/:
    post:
      operationId: units_release
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Release GPUs from quarantine (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GpuDecisionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Unit'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/{id}/retire/:
    post:
      operationId: units_retire
      description: Its inspection hosts are retired with it, unless something else
        uses them.
      summary: Retire a unit (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RetirementRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Unit'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/{id}/servers/:
    get:
      operationId: units_servers_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: List a unit's servers (staff)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedServerList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    post:
      operationId: units_servers_create
      description: 'A unit that was added as one machine gives the server its GPUs:
        those named, or else those with no UUID.'
      summary: Add a server (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - units
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewServerRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Server'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/import/:
    post:
      operationId: units_import
      description: 'All rows or none: the problem `invalid_rows` lists `errors` by
        row.'
      summary: Import units and hosts (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - units
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FleetFileRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/FleetFileRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FleetImport'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/import/preview/:
    post:
      operationId: units_import_preview
      description: Stores nothing. Each row lists its errors.
      summary: Preview an import (operations)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      tags:
      - units
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FleetFileRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/FleetFileRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FleetImport'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/units/import/sample/:
    get:
      operationId: units_import_sample_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: A sample file to import (staff)
      tags:
      - units
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SampleFile'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/webhooks/{id}/:
    get:
      operationId: webhooks_retrieve
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Read a webhook (admin)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    patch:
      operationId: webhooks_update
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Change or pause a webhook (admin)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - webhooks
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedWebhookRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
    delete:
      operationId: webhooks_destroy
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Remove a webhook and its log (admin)
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/webhooks/{id}/messages/:
    get:
      operationId: webhooks_messages_list
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: A webhook's delivery log (admin)
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: state
        schema:
          type: string
          x-spec-enum-id: 99733768b07b9048
          enum:
          - delivered
          - failed
          - pending
        description: |-
          * `pending` - Pending
          * `delivered` - Delivered
          * `failed` - Failed
      - in: query
        name: type
        schema:
          type: string
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedWebhookMessageList'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/webhooks/{id}/messages/{message_id}/resend/:
    post:
      operationId: webhooks_messages_resend
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Send a message again (admin)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: message_id
        schema:
          type: string
          format: uuid
        required: true
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookMessage'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/webhooks/{id}/replace-secret/:
    post:
      operationId: webhooks_replace_secret
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Make a new secret (admin)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookWithSecret'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
  /api/v1/webhooks/{id}/test/:
    post:
      operationId: webhooks_test
      description: Needs a token, and honours `Idempotency-Key` on every POST.
      summary: Send a test event (admin)
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
          minLength: 1
          maxLength: 255
        description: Repeat a request with the same key within 7 days and it acts
          only once.
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        required: true
      tags:
      - webhooks
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookMessage'
          description: ''
        '400':
          $ref: '#/components/responses/BadInput'
        '401':
          $ref: '#/components/responses/NotAuthenticated'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Refused'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedMediaType'
        '429':
          $ref: '#/components/responses/Throttled'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/DiskFull'
components:
  schemas:
    AcceptHostKeyRequest:
      type: object
      properties:
        reason:
          type: string
          minLength: 1
          maxLength: 4000
        fingerprint:
          type: string
          minLength: 1
          description: The offered fingerprint that you have checked.
          maxLength: 100
      required:
      - fingerprint
      - reason
    AddedSshKeys:
      type: object
      properties:
        added:
          type: array
          items:
            $ref: '#/components/schemas/SshKey'
      required:
      - added
    AddedStaff:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        email:
          type: string
          format: email
          readOnly: true
        name:
          type: string
          readOnly: true
        staff_roles:
          type: array
          items:
            enum:
            - billing
            - operations
            - approver
            type: string
            description: |-
              * `billing` - Billing
              * `operations` - Operations
              * `approver` - Approver
            x-spec-enum-id: c57297bb792c7a7a
          maxItems: 3
        link:
          type: string
          nullable: true
          description: Sets a new account's password. Shown once; null in a replay.
        emailed:
          type: boolean
          nullable: true
          description: Whether a mail server took it. Null if not known, as in the
            answer to a call with an `Idempotency-Key`.
      required:
      - email
      - id
      - name
      - staff_roles
    AddedTeamKeys:
      type: object
      properties:
        added:
          type: array
          items:
            $ref: '#/components/schemas/TeamKey'
      required:
      - added
    AdoptRequest:
      type: object
      properties:
        reason:
          type: string
          minLength: 1
          maxLength: 4000
        tasks:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 100
          maxItems: 100
          minItems: 1
        waive_rollback:
          type: string
          description: Why to go on when the rollback check did not pass.
          maxLength: 4000
      required:
      - reason
      - tasks
    Answer:
      type: object
      properties:
        text:
          type: string
        answered_by:
          type: string
        created_at:
          type: string
          format: date-time
      required:
      - answered_by
      - created_at
      - text
    Btcpay:
      type: object
      properties:
        connected:
          type: boolean
          readOnly: true
        url:
          type: string
        store_id:
          type: string
        last_event_at:
          type: string
          format: date-time
          nullable: true
          description: When its webhook last came.
        trouble:
          type: string
          description: Why the last call to it failed, or empty.
      required:
      - connected
      - last_event_at
      - store_id
      - trouble
      - url
    BtcpayConnectionRequest:
      type: object
      properties:
        url:
          type: string
          minLength: 1
          maxLength: 300
        store_id:
          type: string
          minLength: 1
          maxLength: 100
        api_key:
          type: string
          writeOnly: true
          minLength: 1
          maxLength: 100
      required:
      - api_key
      - store_id
      - url
    BuildRemoval:
      type: object
      properties:
        builds:
          type: integer
          description: How many are being removed, beside those that no run completed.
      required:
      - builds
    CardHistory:
      type: object
      properties:
        uuid:
          type: string
        model:
          type: string
        serial:
          type: string
        slot:
          allOf:
          - $ref: '#/components/schemas/FleetGpu'
          nullable: true
          description: Where it is on record now.
        history:
          type: array
          items:
            $ref: '#/components/schemas/Measurement'
          description: Newest first.
      required:
      - history
      - model
      - serial
      - slot
      - uuid
    ChangeRecord:
      type: object
      properties:
        reference_version:
          type: integer
          nullable: true
        reason:
          type: string
          nullable: true
        owner:
          type: string
          nullable: true
        changed:
          type: array
          items:
            $ref: '#/components/schemas/Difference'
        kept:
          type: array
          items:
            $ref: '#/components/schemas/Difference'
        broad:
          type: array
          items:
            type: string
          description: What moves together in a broad change.
        loosened:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
      required:
      - broad
      - changed
      - kept
      - loosened
      - owner
      - reason
      - reference_version
    Check:
      type: object
      properties:
        key:
          type: string
        name:
          type: string
        required:
          type: boolean
        verdict:
          enum:
          - passed
          - needs_review
          - not_checked
          - failed
          type: string
          x-spec-enum-id: c495ed3dbbf3129a
          description: |-
            As judged. No review or gap changes it.

            * `passed` - Passed
            * `needs_review` - Needs review
            * `not_checked` - Not checked
            * `failed` - Failed
        expected:
          type: string
        observed:
          type: string
        reason:
          type: string
        owner:
          type: string
          nullable: true
        affects_service:
          type: boolean
        files:
          type: array
          items:
            type: string
        resolution:
          enum:
          - passed
          - reviewed
          - gap
          - not_required
          - open
          type: string
          description: |-
            * `passed` - passed
            * `reviewed` - reviewed
            * `gap` - gap
            * `not_required` - not_required
            * `open` - open
          x-spec-enum-id: a1bfa1e52fd2586a
      required:
      - affects_service
      - expected
      - files
      - key
      - name
      - observed
      - owner
      - reason
      - required
      - resolution
      - verdict
    CheckQuestionRequest:
      type: object
      properties:
        text:
          type: string
          minLength: 1
          description: 'Default: a question made from the check.'
          maxLength: 4000
    ConfirmationRequest:
      type: object
      properties:
        destination:
          type: string
          minLength: 1
          description: Where the copy is.
          maxLength: 4000
        sha256:
          type: string
          minLength: 1
          description: 'For a download: of the lines `SHA-256  path`, one for each
            file as it arrived, in the listed order.'
          maxLength: 64
        boot_id:
          type: string
          description: 'For a download to Linux: /proc/sys/kernel/random/boot_id.
            The host''s own is refused.'
          maxLength: 100
      required:
      - destination
    ConfirmedMachineRequest:
      type: object
      description: Whatever is left out stays as the machine reported it.
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        address:
          type: string
          minLength: 1
          maxLength: 253
        port:
          type: integer
          maximum: 65535
          minimum: 1
        login:
          type: string
          minLength: 1
          maxLength: 64
        python:
          type: string
          minLength: 1
          maxLength: 200
        jump_address:
          type: string
          default: ''
          maxLength: 253
        jump_port:
          type: integer
          maximum: 65535
          minimum: 1
          default: 22
        jump_login:
          type: string
          default: ''
          maxLength: 64
        public_address:
          type: string
          default: ''
          description: Where customers connect, with no jump host.
          maxLength: 253
        public_port:
          type: integer
          maximum: 65535
          minimum: 1
          nullable: true
          description: Null for the same as `port`.
        customer_jump_login:
          type: string
          default: ''
          maxLength: 64
    Connection:
      type: object
      properties:
        address:
          type: string
        port:
          type: integer
        login:
          type: string
        host_key_fingerprint:
          type: string
        command:
          type: string
      required:
      - address
      - command
      - host_key_fingerprint
      - login
      - port
    ConnectionCheck:
      type: object
      properties:
        ok:
          type: boolean
        cause:
          enum:
          - refused
          - timed_out
          - unknown_address
          - unreachable
          - key_rejected
          - host_key_changed
          - host_key_unknown
          - no_python
          - python_too_old
          - probe_failed
          - dropped
          - ''
          type: string
          description: |-
            * `refused` - refused
            * `timed_out` - timed_out
            * `unknown_address` - unknown_address
            * `unreachable` - unreachable
            * `key_rejected` - key_rejected
            * `host_key_changed` - host_key_changed
            * `host_key_unknown` - host_key_unknown
            * `no_python` - no_python
            * `python_too_old` - python_too_old
            * `probe_failed` - probe_failed
            * `dropped` - dropped
          x-spec-enum-id: b79bbf734b353524
        message:
          type: string
        fingerprint:
          type: string
          description: Of the pinned host key.
      required:
      - cause
      - fingerprint
      - message
      - ok
    CreatedToken:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 100
        hint:
          type: string
          description: The secret's first characters.
          maxLength: 12
        read_only:
          type: boolean
        state:
          type: string
          description: '`active`, `revoked` or `expired`.'
        created_at:
          type: string
          format: date-time
          readOnly: true
        expires_at:
          type: string
          format: date-time
        last_used_at:
          type: string
          format: date-time
          nullable: true
        secret:
          type: string
          nullable: true
          description: Shown once; null in a replay.
      required:
      - created_at
      - expires_at
      - hint
      - id
      - name
      - state
    Decision:
      type: object
      properties:
        id:
          type: string
          format: uuid
        run:
          type: string
          format: uuid
        kind:
          enum:
          - accept
          - reject
          - decline
          - review
          - gap
          - reassign
          type: string
          description: |-
            * `accept` - Accept
            * `reject` - Reject
            * `decline` - Decline
            * `review` - Review
            * `gap` - Gap
            * `reassign` - Reassign
          x-spec-enum-id: a9880d2f9f9a8a60
        check:
          type: string
          description: Empty for a decision on the whole run.
        verdict:
          enum:
          - passed
          - needs_review
          - not_checked
          - failed
          - null
          type: string
          x-spec-enum-id: c495ed3dbbf3129a
          nullable: true
          description: |-
            Of a review.

            * `passed` - Passed
            * `needs_review` - Needs review
            * `not_checked` - Not checked
            * `failed` - Failed
        new_owner:
          type: string
          nullable: true
        reason:
          type: string
        decided_by:
          type: string
        decided_at:
          type: string
          format: date-time
        manifest_sha256:
          type: string
      required:
      - check
      - decided_at
      - decided_by
      - id
      - kind
      - manifest_sha256
      - new_owner
      - reason
      - run
      - verdict
    Delivery:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        order:
          type: string
        unit_name:
          type: string
        server:
          type: string
          format: uuid
          nullable: true
          description: Null unless the order has several.
        gpus:
          type: array
          items:
            $ref: '#/components/schemas/Gpu'
        simulated:
          type: boolean
        created_at:
          type: string
          format: date-time
          readOnly: true
        ended_at:
          type: string
          format: date-time
          nullable: true
      required:
      - created_at
      - gpus
      - id
      - order
      - server
      - simulated
      - unit_name
    Difference:
      type: object
      properties:
        item:
          type: string
        before:
          type: string
        after:
          type: string
      required:
      - after
      - before
      - item
    EccCounts:
      type: object
      properties:
        volatile_corrected:
          type: integer
          nullable: true
        volatile_uncorrected:
          type: integer
          nullable: true
        aggregate_corrected:
          type: integer
          nullable: true
        aggregate_uncorrected:
          type: integer
          nullable: true
      required:
      - aggregate_corrected
      - aggregate_uncorrected
      - volatile_corrected
      - volatile_uncorrected
    EnrolledMachine:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 100
        address:
          type: string
          maxLength: 253
        port:
          type: integer
        login:
          type: string
          maxLength: 64
        python:
          type: string
          maxLength: 200
        fingerprint:
          type: string
          description: Of the host key that it reported.
        called_from:
          type: string
          maxLength: 64
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - address
      - created_at
      - fingerprint
      - id
      - login
      - name
      - port
      - python
    Enrolment:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        hint:
          type: string
          description: The token's first characters.
          maxLength: 12
        state:
          type: string
          description: '`active`, `expired` or `revoked`.'
        made_by:
          $ref: '#/components/schemas/Person'
        created_at:
          type: string
          format: date-time
          readOnly: true
        expires_at:
          type: string
          format: date-time
      required:
      - created_at
      - expires_at
      - hint
      - id
      - made_by
      - state
    EnrolmentWithCommand:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        hint:
          type: string
          description: The token's first characters.
          maxLength: 12
        state:
          type: string
          description: '`active`, `expired` or `revoked`.'
        made_by:
          $ref: '#/components/schemas/Person'
        created_at:
          type: string
          format: date-time
          readOnly: true
        expires_at:
          type: string
          format: date-time
        command:
          type: string
          nullable: true
          description: Shown once. Null in a replay.
      required:
      - command
      - created_at
      - expires_at
      - hint
      - id
      - made_by
      - state
    Environment:
      type: object
      properties:
        id:
          type: string
          format: uuid
        name:
          type: string
        reference_version:
          type: integer
          nullable: true
        current_switch:
          allOf:
          - $ref: '#/components/schemas/Switch'
          nullable: true
        rollback_request:
          allOf:
          - $ref: '#/components/schemas/RequestedRollback'
          nullable: true
        latest_version:
          type: integer
          nullable: true
          readOnly: true
        stale:
          type: string
          readOnly: true
          description: Why the reference's acceptance is stale, or empty.
        final_retrieval:
          allOf:
          - $ref: '#/components/schemas/FinalRetrieval'
          readOnly: true
        kept_output:
          allOf:
          - $ref: '#/components/schemas/KeptOutput'
          nullable: true
          readOnly: true
          description: Whether the portal has the reference's output.
        turns:
          type: array
          items:
            $ref: '#/components/schemas/Turn'
          description: What is open on it. Lists leave it out.
      required:
      - current_switch
      - final_retrieval
      - id
      - kept_output
      - latest_version
      - name
      - reference_version
      - rollback_request
      - stale
    Event:
      type: object
      properties:
        number:
          type: integer
          readOnly: true
        step:
          type: string
          readOnly: true
        kind:
          enum:
          - step_started
          - log
          - progress
          - observation
          - step_ended
          - job_ended
          type: string
          description: |-
            * `step_started` - Step Started
            * `log` - Log
            * `progress` - Progress
            * `observation` - Observation
            * `step_ended` - Step Ended
            * `job_ended` - Job Ended
          x-spec-enum-id: 9a7c0eeb0cd78c8f
          readOnly: true
        data:
          readOnly: true
        at:
          type: string
          format: date-time
          readOnly: true
      required:
      - at
      - data
      - kind
      - number
      - step
    EventPage:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Event'
        next:
          type: string
          format: uri
          nullable: true
          description: Null when nothing more is stored yet.
      required:
      - next
      - results
    Extension:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        order:
          type: string
        days:
          enum:
          - 3
          - 7
          - 30
          type: integer
          description: |-
            * `3` - 3 days
            * `7` - 7 days
            * `30` - 30 days
          x-spec-enum-id: f002d8a3bf589385
        price:
          type: string
          format: decimal
          pattern: ^-?\d{0,10}(?:\.\d{0,8})?$
        currency:
          type: string
          maxLength: 4
        payment:
          enum:
          - unpaid
          - signalled
          - confirmed
          type: string
          description: |-
            * `unpaid` - Unpaid
            * `signalled` - Signalled
            * `confirmed` - Confirmed
          x-spec-enum-id: 22d321b871bf5794
        state:
          type: string
          description: '`requested`, `granted`, `cancelled` or `lapsed`.'
        requested_by:
          $ref: '#/components/schemas/Person'
        created_at:
          type: string
          format: date-time
          readOnly: true
        transaction:
          type: string
          description: As the customer gave it, or empty.
        payment_instructions:
          type: string
          readOnly: true
          description: With the amount and reference filled in.
        payment_uris:
          type: array
          items:
            type: string
          readOnly: true
          description: Those in the instructions, for a wallet or a QR code.
      required:
      - created_at
      - currency
      - days
      - id
      - order
      - payment_instructions
      - payment_uris
      - price
      - requested_by
      - state
      - transaction
    Fault:
      type: object
      properties:
        gpu:
          type: string
          maxLength: 150
        verdict:
          enum:
          - passed
          - needs_review
          - not_checked
          - failed
          type: string
          description: |-
            * `passed` - Passed
            * `needs_review` - Needs review
            * `not_checked` - Not checked
            * `failed` - Failed
          x-spec-enum-id: c495ed3dbbf3129a
        text:
          type: string
        noted_by_team:
          type: boolean
        noted_by_provider:
          type: boolean
      required:
      - text
      - verdict
    FinalRetrieval:
      type: object
      properties:
        state:
          enum:
          - not_planned
          - planned
          - running
          - checked
          - failed
          type: string
          description: |-
            * `not_planned` - not_planned
            * `planned` - planned
            * `running` - running
            * `checked` - checked
            * `failed` - failed
          x-spec-enum-id: 2713eff08ac8ce34
        detail:
          type: string
          description: The state in words. It is `planned` again once files change.
        folder:
          type: string
          nullable: true
        retrieval:
          type: string
          format: uuid
          nullable: true
      required:
      - detail
      - folder
      - retrieval
      - state
    Finding:
      type: object
      properties:
        key:
          type: string
        name:
          type: string
        required:
          type: boolean
        verdict:
          enum:
          - passed
          - needs_review
          - not_checked
          - failed
          type: string
          description: |-
            * `passed` - Passed
            * `needs_review` - Needs review
            * `not_checked` - Not checked
            * `failed` - Failed
          x-spec-enum-id: c495ed3dbbf3129a
        expected:
          type: string
        observed:
          type: string
        reason:
          type: string
      required:
      - expected
      - key
      - name
      - observed
      - reason
      - required
      - verdict
    FirstStep:
      type: object
      properties:
        key:
          type: string
          description: '`offer`, `host`, `unit`, `inspection`, `payment` or `script`.'
        text:
          type: string
        done:
          type: boolean
        optional:
          type: boolean
          description: The set-up is done without it.
        url:
          type: string
          description: The page on which to do it.
      required:
      - done
      - key
      - optional
      - text
      - url
    FirstSteps:
      type: object
      properties:
        done:
          type: boolean
        steps:
          type: array
          items:
            $ref: '#/components/schemas/FirstStep'
      required:
      - done
      - steps
    FleetFileRequest:
      type: object
      properties:
        file:
          type: string
          format: binary
          description: The file, in a multipart body.
        source:
          type: string
          minLength: 1
          description: Or its text.
    FleetGpu:
      type: object
      properties:
        id:
          type: string
          format: uuid
        index:
          type: integer
        uuid:
          type: string
        serial:
          type: string
        state:
          type: string
          description: available, reserved, rented, reclaiming or quarantined.
        verdict:
          type: string
          description: passed, needs_review, not_checked, failed, or not_inspected
            when the unit's current report lacks it.
        flagged:
          type: boolean
        result:
          allOf:
          - $ref: '#/components/schemas/GpuResult'
          nullable: true
        unit:
          type: string
          format: uuid
        unit_name:
          type: string
        report:
          type: string
          nullable: true
          description: The reference of the unit's current report.
        simulated:
          type: boolean
      required:
      - flagged
      - id
      - index
      - report
      - result
      - serial
      - simulated
      - state
      - unit
      - unit_name
      - uuid
      - verdict
    FleetImport:
      type: object
      properties:
        summary:
          type: string
        rows:
          type: array
          items:
            $ref: '#/components/schemas/ImportedRow'
        ignored_columns:
          type: array
          items:
            type: string
      required:
      - ignored_columns
      - rows
      - summary
    FleetSlot:
      type: object
      properties:
        id:
          type: string
          format: uuid
        index:
          type: integer
        uuid:
          type: string
        serial:
          type: string
        state:
          type: string
          description: available, reserved, rented, reclaiming or quarantined.
        verdict:
          type: string
          description: passed, needs_review, not_checked, failed, or not_inspected
            when the unit's current report lacks it.
        flagged:
          type: boolean
        result:
          allOf:
          - $ref: '#/components/schemas/GpuResult'
          nullable: true
      required:
      - flagged
      - id
      - index
      - result
      - serial
      - state
      - uuid
      - verdict
    FleetUnit:
      type: object
      properties:
        id:
          type: string
          format: uuid
        name:
          type: string
        gpu_model:
          type: string
        verdict:
          type: string
          description: passed, needs_review, not_checked, failed, or not_inspected
            when the unit's current report lacks it.
        report:
          type: string
          nullable: true
        issued_at:
          type: string
          format: date-time
          nullable: true
        simulated:
          type: boolean
        draft:
          type: string
          format: uuid
          nullable: true
        gpus:
          type: array
          items:
            $ref: '#/components/schemas/FleetSlot'
      required:
      - draft
      - gpu_model
      - gpus
      - id
      - issued_at
      - name
      - report
      - simulated
      - verdict
    FolderRequest:
      type: object
      properties:
        folder:
          type: string
          minLength: 1
          description: On the host; a relative path starts at `workdir`.
          maxLength: 1000
      required:
      - folder
    ForgottenJobs:
      type: object
      properties:
        jobs:
          type: integer
          description: How many jobs had their logs and outputs removed from the host.
      required:
      - jobs
    Gpu:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        index:
          type: integer
          maximum: 999
          minimum: 0
        uuid:
          type: string
          maxLength: 80
        serial:
          type: string
          maxLength: 80
        server:
          type: string
          format: uuid
          description: Needed in a unit of several servers.
      required:
      - id
      - index
    GpuDecisionRequest:
      type: object
      properties:
        reason:
          type: string
          minLength: 1
          maxLength: 4000
        gpus:
          type: array
          items:
            type: string
            format: uuid
          description: Unless given, all that the decision can apply to.
      required:
      - reason
    GpuFlag:
      type: object
      properties:
        key:
          type: string
        text:
          type: string
        needs_review:
          type: boolean
      required:
      - key
      - needs_review
      - text
    GpuModel:
      type: object
      properties:
        name:
          type: string
        vendor:
          type: string
        memory_mib:
          type: integer
        links:
          type: integer
        ecc:
          type: boolean
      required:
      - ecc
      - links
      - memory_mib
      - name
      - vendor
    GpuModelList:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/GpuModel'
        next:
          type: string
          nullable: true
      required:
      - next
      - results
    GpuRequest:
      type: object
      properties:
        index:
          type: integer
          maximum: 999
          minimum: 0
        uuid:
          type: string
          maxLength: 80
        serial:
          type: string
          maxLength: 80
        server:
          type: string
          format: uuid
          description: Needed in a unit of several servers.
      required:
      - index
    GpuResult:
      type: object
      description: Null is not measured.
      properties:
        reason:
          type: string
          description: Why it did not pass.
        flags:
          type: array
          items:
            $ref: '#/components/schemas/GpuFlag'
        ecc_counts:
          $ref: '#/components/schemas/EccCounts'
        gflops:
          type: number
          format: double
          nullable: true
        max_temperature_c:
          type: integer
          nullable: true
        measurements:
          type: array
          items:
            $ref: '#/components/schemas/MeasuredValue'
          readOnly: true
          description: What was not measured is left out.
      required:
      - ecc_counts
      - flags
      - gflops
      - max_temperature_c
      - measurements
      - reason
    HealthCheck:
      type: object
      properties:
        id:
          type: string
          format: uuid
        state:
          enum:
          - queued
          - running
          - finished
          - cancelled
          - interrupted
          type: string
          description: |-
            * `queued` - Queued
            * `running` - Running
            * `finished` - Finished
            * `cancelled` - Cancelled
            * `interrupted` - Interrupted
          x-spec-enum-id: 9d93f16196088f0c
        reason:
          type: string
        burn_seconds:
          type: integer
        verdict:
          type: string
          description: As an inspection's, so `not_checked` at best without a burn.
        faults:
          type: array
          items:
            $ref: '#/components/schemas/Fault'
          description: Those that this check was the first to find.
        created_at:
          type: string
          format: date-time
        ended_at:
          type: string
          format: date-time
          nullable: true
        result:
          type: object
          additionalProperties: {}
          nullable: true
          description: As `rackproof inspect --json`, without the evidence.
        speeds:
          type: array
          items:
            $ref: '#/components/schemas/Speed'
          readOnly: true
      required:
      - burn_seconds
      - created_at
      - ended_at
      - faults
      - id
      - reason
      - result
      - speeds
      - state
      - verdict
    HealthCheckSummary:
      type: object
      properties:
        id:
          type: string
          format: uuid
        state:
          enum:
          - queued
          - running
          - finished
          - cancelled
          - interrupted
          type: string
          description: |-
            * `queued` - Queued
            * `running` - Running
            * `finished` - Finished
            * `cancelled` - Cancelled
            * `interrupted` - Interrupted
          x-spec-enum-id: 9d93f16196088f0c
        reason:
          type: string
        burn_seconds:
          type: integer
        verdict:
          type: string
          description: As an inspection's, so `not_checked` at best without a burn.
        faults:
          type: array
          items:
            $ref: '#/components/schemas/Fault'
          description: Those that this check was the first to find.
        created_at:
          type: string
          format: date-time
        ended_at:
          type: string
          format: date-time
          nullable: true
      required:
      - burn_seconds
      - created_at
      - ended_at
      - faults
      - id
      - reason
      - state
      - verdict
    HistoryEntry:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        actor:
          allOf:
          - $ref: '#/components/schemas/Person'
          nullable: true
          description: Null for the portal itself, a rule or a payment processor.
        action:
          type: string
          maxLength: 60
        summary:
          type: string
        link:
          type: string
          maxLength: 300
        details: {}
      required:
      - action
      - actor
      - created_at
      - id
      - summary
    Host:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 100
        python:
          type: string
          title: Python path
          maxLength: 200
        address:
          type: string
          maxLength: 253
        port:
          type: integer
        login:
          type: string
          maxLength: 64
        jump_address:
          type: string
          maxLength: 253
        jump_port:
          type: integer
        jump_login:
          type: string
          maxLength: 64
        public_address:
          type: string
          maxLength: 253
        public_port:
          type: integer
          nullable: true
        customer_jump_login:
          type: string
          maxLength: 64
        public_key:
          type: string
          readOnly: true
        fingerprint:
          type: string
          readOnly: true
          description: Of the pinned host key.
        offered_fingerprint:
          type: string
          readOnly: true
          description: Of a changed key.
        jump_fingerprint:
          type: string
          readOnly: true
        offered_jump_fingerprint:
          type: string
          readOnly: true
        simulated:
          type: boolean
        made_on:
          type: string
          format: uuid
          nullable: true
          description: The host on which a script made this login for one rental.
        retired_at:
          type: string
          format: date-time
          nullable: true
        checked_at:
          type: string
          format: date-time
          nullable: true
        check_cause:
          type: string
          maxLength: 30
        check_message:
          type: string
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - address
      - created_at
      - fingerprint
      - id
      - jump_fingerprint
      - jump_port
      - login
      - made_on
      - name
      - offered_fingerprint
      - offered_jump_fingerprint
      - port
      - public_key
      - public_port
    ImportedGpu:
      type: object
      properties:
        uuid:
          type: string
        serial:
          type: string
      required:
      - serial
      - uuid
    ImportedRow:
      type: object
      properties:
        row:
          type: integer
          description: As the spreadsheet numbers it.
        unit:
          type: string
        server:
          type: string
          description: Empty unless several rows share the unit.
        offer:
          type: string
        serial:
          type: string
        gpus:
          type: array
          items:
            $ref: '#/components/schemas/ImportedGpu'
        host:
          type: string
        connection:
          type: string
          description: Empty unless the row adds a host.
        errors:
          type: array
          items:
            type: string
      required:
      - connection
      - errors
      - gpus
      - host
      - offer
      - row
      - serial
      - server
      - unit
    InboxItem:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        kind:
          enum:
          - unreachable
          - fault
          - own_fault
          - script
          - retrieval
          - rollback
          - question
          - payment
          - invoice
          - refund
          - delivery
          - extension
          - ssh_keys
          - adoption
          - stale
          - missing
          - review
          - loosened
          - gap
          - acceptance
          - launch
          - unpaid
          - reclaim
          - quarantine
          - inspection
          - ending
          - hold
          - enrolled
          - ordered
          - paid
          - delivered
          - host_replaced
          - extended
          - ended_early
          - data_kept
          type: string
          description: |-
            * `unreachable` - Unreachable hosts
            * `fault` - Faults in rented GPUs
            * `own_fault` - Faults in your GPUs
            * `script` - Provisioning that failed
            * `retrieval` - Results to retrieve
            * `rollback` - Rollback requests
            * `question` - Questions from customers
            * `payment` - Payments to confirm
            * `invoice` - Invoices to decide
            * `refund` - Refunds to make
            * `delivery` - Orders to deliver
            * `extension` - Extensions to grant
            * `ssh_keys` - SSH keys to install
            * `adoption` - Adoptions to decide
            * `stale` - Stale acceptances
            * `missing` - Missing items and failed checks
            * `review` - Reviews
            * `loosened` - Loosened criteria
            * `gap` - Gaps to sign
            * `acceptance` - Runs to accept
            * `launch` - Launch questions
            * `unpaid` - Payments to make
            * `reclaim` - GPUs to reclaim
            * `quarantine` - GPUs in quarantine
            * `inspection` - Inspections to read
            * `ending` - Rentals about to end
            * `hold` - Holds that ended
            * `enrolled` - New machines to confirm
            * `ordered` - Orders placed
            * `paid` - Payments confirmed
            * `delivered` - Hosts delivered
            * `host_replaced` - Hosts replaced
            * `extended` - Rentals extended
            * `ended_early` - Early ends
            * `data_kept` - Data kept
          x-spec-enum-id: 1e6adf18c6f9c325
        text:
          type: string
        detail:
          type: string
        order:
          type: string
          nullable: true
          description: Its reference.
        team:
          allOf:
          - $ref: '#/components/schemas/InboxTeam'
          nullable: true
        since:
          type: string
          format: date-time
        due_at:
          type: string
          format: date-time
          nullable: true
        urgent:
          type: boolean
        news:
          type: boolean
          description: It tells what happened, and waits for nobody.
        url:
          type: string
          readOnly: true
          description: The page on which to act.
      required:
      - id
      - kind
      - news
      - order
      - since
      - team
      - text
      - urgent
      - url
    InboxTeam:
      type: object
      properties:
        id:
          type: string
          format: uuid
        name:
          type: string
      required:
      - id
      - name
    Inspection:
      type: object
      description: A misspelt field would otherwise be dropped in silence, and with
        it a defect.
      properties:
        id:
          type: string
          format: uuid
        reference:
          type: string
        unit:
          type: string
          format: uuid
        issued:
          type: boolean
        revision:
          type: integer
        created_at:
          type: string
          format: date-time
        inspected_on:
          type: string
          format: date
        manufacturer:
          type: string
          maxLength: 100
        model:
          type: string
          maxLength: 100
        serials:
          type: array
          items:
            $ref: '#/components/schemas/SerialLabel'
        condition:
          $ref: '#/components/schemas/VisualCondition'
        power:
          enum:
          - not_tried
          - 'on'
          - fails
          - unavailable
          type: string
          description: |-
            * `not_tried` - Not tried
            * `on` - Powers on
            * `fails` - Does not power on
            * `unavailable` - Cannot be powered here
          x-spec-enum-id: d03f2cb632290d44
        power_note:
          type: string
          maxLength: 500
        as_lot:
          type: boolean
        limits:
          type: array
          items:
            $ref: '#/components/schemas/StatedLimit'
        notes:
          type: string
          maxLength: 4000
        publish_evidence:
          type: boolean
        evidence:
          type: array
          items:
            $ref: '#/components/schemas/InspectionEvidence'
          readOnly: true
        photos:
          type: array
          items:
            $ref: '#/components/schemas/InspectionPhoto'
          readOnly: true
        document:
          type: object
          additionalProperties: {}
          readOnly: true
          description: The report's JSON as the draft now stands, or as issued.
      required:
      - created_at
      - document
      - evidence
      - id
      - issued
      - photos
      - reference
      - revision
      - unit
    InspectionEvidence:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 200
        formats:
          type: array
          items:
            type: string
        size:
          type: integer
          description: In bytes.
        sha256:
          type: string
          maxLength: 64
        live_run:
          type: string
          format: uuid
          nullable: true
        server:
          type: string
          format: uuid
          nullable: true
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - formats
      - id
      - name
      - sha256
      - size
    InspectionPhoto:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        caption:
          type: string
          maxLength: 200
        sha256:
          type: string
          maxLength: 64
      required:
      - id
      - sha256
    InspectionSchedule:
      type: object
      properties:
        python:
          type: string
          description: A Python with PyTorch on the host.
          maxLength: 200
        install:
          type: string
          description: pip's arguments, to build that Python instead.
          maxLength: 500
        every_days:
          type: integer
          maximum: 365
          minimum: 0
          description: 0 turns it off.
        depth:
          enum:
          - quick
          - standard
          - long
          type: string
          description: |-
            * `quick` - quick
            * `standard` - standard
            * `long` - long
          x-spec-enum-id: 959b6245cf74b647
          default: quick
      required:
      - every_days
    InspectionScheduleRequest:
      type: object
      properties:
        python:
          type: string
          description: A Python with PyTorch on the host.
          maxLength: 200
        install:
          type: string
          description: pip's arguments, to build that Python instead.
          maxLength: 500
        every_days:
          type: integer
          maximum: 365
          minimum: 0
          description: 0 turns it off.
        depth:
          enum:
          - quick
          - standard
          - long
          type: string
          description: |-
            * `quick` - quick
            * `standard` - standard
            * `long` - long
          x-spec-enum-id: 959b6245cf74b647
          default: quick
      required:
      - every_days
    InspectionSummary:
      type: object
      properties:
        id:
          type: string
          format: uuid
        reference:
          type: string
        unit:
          type: string
          format: uuid
        issued:
          type: boolean
        revision:
          type: integer
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - id
      - issued
      - reference
      - revision
      - unit
    InstalledSshKeysRequest:
      type: object
      properties:
        fingerprints:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 60
          maxItems: 50
      required:
      - fingerprints
    Invitation:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        email:
          type: string
          format: email
          maxLength: 254
        role:
          enum:
          - admin
          - member
          - viewer
          type: string
          description: |-
            * `admin` - Admin
            * `member` - Member
            * `viewer` - Viewer
          x-spec-enum-id: cccf3cb44a707a16
        state:
          type: string
          readOnly: true
          description: '`open`, `accepted`, `revoked` or `expired`.'
        emailed:
          type: boolean
          readOnly: true
          nullable: true
          description: Whether a mail server took it. Null if not known, as in the
            answer to a call with an `Idempotency-Key`.
        invited_by:
          allOf:
          - $ref: '#/components/schemas/Person'
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        expires_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - email
      - emailed
      - expires_at
      - id
      - invited_by
      - role
      - state
    InvitationRequest:
      type: object
      properties:
        email:
          type: string
          format: email
          minLength: 1
          maxLength: 254
        role:
          enum:
          - admin
          - member
          - viewer
          type: string
          description: |-
            * `admin` - Admin
            * `member` - Member
            * `viewer` - Viewer
          x-spec-enum-id: cccf3cb44a707a16
      required:
      - email
      - role
    InvitationSecretRequest:
      type: object
      properties:
        secret:
          type: string
          minLength: 1
          description: The invitation's link, or its last part.
          maxLength: 500
      required:
      - secret
    Invoice:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        order:
          type: string
        extension:
          type: string
          format: uuid
          nullable: true
          description: Null for the order itself.
        btcpay_id:
          type: string
          maxLength: 100
        checkout_url:
          type: string
          maxLength: 500
        price:
          type: string
          format: decimal
          pattern: ^-?\d{0,10}(?:\.\d{0,8})?$
        currency:
          type: string
          maxLength: 4
        paid:
          type: string
          format: decimal
          pattern: ^-?\d{0,10}(?:\.\d{0,8})?$
        state:
          type: string
          description: One of `open`, `processing`, `settled`, `expired`, `underpaid`,
            `late`, `marked`, `invalid`, `mismatched`, `unreadable`.
        needs_decision:
          type: boolean
        created_at:
          type: string
          format: date-time
          readOnly: true
        expires_at:
          type: string
          format: date-time
      required:
      - btcpay_id
      - checkout_url
      - created_at
      - currency
      - expires_at
      - extension
      - id
      - order
      - price
      - state
    InvoiceDecisionRequest:
      type: object
      properties:
        decision:
          enum:
          - confirm
          - refund
          - dismiss
          type: string
          description: |-
            * `confirm` - confirm
            * `refund` - refund
            * `dismiss` - dismiss
          x-spec-enum-id: 4aa15cc95adaa0fd
        note:
          type: string
          description: Needed to dismiss.
          maxLength: 4000
      required:
      - decision
    IssueRequest:
      type: object
      properties:
        revision:
          type: integer
          description: Refuse if the draft has changed since this one.
    Job:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        kind:
          type: string
          maxLength: 30
        state:
          type: string
          description: queued, running, finished, cancelled or interrupted.
        step:
          type: string
          maxLength: 60
        reason:
          type: string
        trouble:
          type: string
        cancel_requested_at:
          type: string
          format: date-time
          nullable: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        ended_at:
          type: string
          format: date-time
          nullable: true
      required:
      - created_at
      - id
      - kind
      - state
    KeptOutput:
      type: object
      properties:
        state:
          enum:
          - waiting
          - kept
          - not_kept
          type: string
          description: |-
            * `waiting` - Waiting
            * `kept` - Kept
            * `not_kept` - Not Kept
          x-spec-enum-id: 248c67c09b1bf96c
        detail:
          type: string
          description: The state in words, with its cause.
        size:
          type: integer
          description: Bytes.
      required:
      - detail
      - size
      - state
    KeyToAdmit:
      type: object
      properties:
        public_key:
          type: string
      required:
      - public_key
    LaunchNote:
      type: object
      properties:
        id:
          type: string
          format: uuid
        kind:
          enum:
          - question
          - answer
          - approval
          - handover
          type: string
          description: |-
            * `question` - Question
            * `answer` - Answer
            * `approval` - Approval
            * `handover` - Handover
          x-spec-enum-id: 0690d7bd5f204a86
        version:
          type: integer
        question:
          type: string
          format: uuid
          nullable: true
          description: What an answer answers.
        text:
          type: string
        written_by:
          type: string
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - id
      - kind
      - question
      - text
      - version
      - written_by
    LaunchReview:
      type: object
      properties:
        procedure:
          type: string
          nullable: true
        notes:
          type: array
          items:
            $ref: '#/components/schemas/LaunchNote'
        open_questions:
          type: array
          items:
            $ref: '#/components/schemas/LaunchNote'
        approval:
          allOf:
          - $ref: '#/components/schemas/LaunchNote'
          nullable: true
        handover:
          allOf:
          - $ref: '#/components/schemas/LaunchNote'
          nullable: true
      required:
      - approval
      - handover
      - notes
      - open_questions
      - procedure
    ListedFile:
      type: object
      properties:
        path:
          type: string
          description: A backslash is doubled, and a byte that is not text is written
            `\xNN`.
        size:
          type: integer
        sha256:
          type: string
      required:
      - path
      - sha256
      - size
    ListedFiles:
      type: object
      properties:
        files:
          type: array
          items:
            $ref: '#/components/schemas/ListedFile'
      required:
      - files
    LiveInspection:
      type: object
      properties:
        id:
          type: string
          format: uuid
        inspection:
          type: string
          format: uuid
        unit:
          type: string
          format: uuid
        server:
          type: string
          format: uuid
          nullable: true
          description: Null in a unit of one server.
        state:
          enum:
          - queued
          - running
          - finished
          - cancelled
          - interrupted
          type: string
          description: |-
            * `queued` - Queued
            * `running` - Running
            * `finished` - Finished
            * `cancelled` - Cancelled
            * `interrupted` - Interrupted
          x-spec-enum-id: 9d93f16196088f0c
        reason:
          type: string
        trouble:
          type: string
        simulated:
          type: boolean
        burn_seconds:
          type: integer
        depth:
          type: string
        steps:
          type: array
          items:
            $ref: '#/components/schemas/LiveStep'
          readOnly: true
        created_at:
          type: string
          format: date-time
      required:
      - burn_seconds
      - created_at
      - depth
      - id
      - inspection
      - reason
      - server
      - simulated
      - state
      - steps
      - trouble
      - unit
    LiveStep:
      type: object
      properties:
        name:
          type: string
        state:
          type: string
          description: waiting, running, done or not_completed. Done is not a verdict.
        notes:
          type: array
          items:
            type: string
      required:
      - name
      - notes
      - state
    Login:
      type: object
      properties:
        id:
          type: string
          format: uuid
        order:
          type: string
        unit:
          type: string
          format: uuid
        server:
          type: string
          format: uuid
        host:
          type: string
          format: uuid
        script:
          type: string
        state:
          type: string
          description: '`preparing`, `checking`, `ready`, `rented`, `revoking`, `kept`,
            `wiping`, `wiped`, `closed`'
        failure:
          type: string
          description: Why it was never delivered.
        problem:
          type: string
          description: Why it waits for a person.
        keep_until:
          type: string
          format: date-time
          nullable: true
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/LoginJob'
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - failure
      - host
      - id
      - jobs
      - keep_until
      - order
      - problem
      - script
      - server
      - state
      - unit
    LoginJob:
      type: object
      properties:
        id:
          type: string
          format: uuid
        stage:
          type: string
          description: '`prepare`, `check`, `revoke` or `wipe`.'
        script:
          type: string
          format: uuid
          nullable: true
          description: The version that ran.
        outcome:
          type: string
          description: '`queued`, `running`, `passed` or `failed`.'
        cause:
          type: string
        checks:
          type: array
          items:
            type: object
            additionalProperties: {}
        created_at:
          type: string
          format: date-time
      required:
      - cause
      - created_at
      - id
      - outcome
      - script
      - stage
    MachineReportRequest:
      type: object
      properties:
        token:
          type: string
          minLength: 1
          maxLength: 200
        name:
          type: string
          minLength: 1
          maxLength: 100
        address:
          type: string
          minLength: 1
          maxLength: 253
        port:
          type: integer
          maximum: 65535
          minimum: 1
        login:
          type: string
          minLength: 1
          maxLength: 64
        python:
          type: string
          minLength: 1
          default: python3
          maxLength: 200
        host_key:
          type: string
          minLength: 1
          maxLength: 10000
      required:
      - address
      - host_key
      - login
      - name
      - port
      - token
    ManifestSource:
      type: object
      properties:
        source:
          type: string
          description: The manifest's text, YAML or JSON.
      required:
      - source
    ManifestSourceRequest:
      type: object
      properties:
        source:
          type: string
          minLength: 1
          description: The manifest's text, YAML or JSON.
      required:
      - source
    ManifestVersion:
      type: object
      properties:
        id:
          type: string
          format: uuid
        version:
          type: integer
        application:
          type: string
        sha256:
          type: string
        written_by:
          type: string
        created_at:
          type: string
          format: date-time
        order:
          type: string
        environment:
          type: string
        source:
          type: string
      required:
      - application
      - created_at
      - environment
      - id
      - order
      - sha256
      - source
      - version
      - written_by
    ManifestVersionSummary:
      type: object
      properties:
        id:
          type: string
          format: uuid
        version:
          type: integer
        application:
          type: string
        sha256:
          type: string
        written_by:
          type: string
        created_at:
          type: string
          format: date-time
      required:
      - application
      - created_at
      - id
      - sha256
      - version
      - written_by
    Me:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        email:
          type: string
          format: email
          readOnly: true
        name:
          type: string
          maxLength: 150
        time_zone:
          type: string
          maxLength: 64
        staff_roles:
          type: array
          items:
            enum:
            - billing
            - operations
            - approver
            type: string
            description: |-
              * `billing` - Billing
              * `operations` - Operations
              * `approver` - Approver
            x-spec-enum-id: c57297bb792c7a7a
          readOnly: true
        memberships:
          type: array
          items:
            $ref: '#/components/schemas/Member'
          readOnly: true
      required:
      - email
      - id
      - memberships
      - staff_roles
    MeasuredValue:
      type: object
      properties:
        key:
          type: string
        value:
          type: number
          format: double
        unit:
          type: string
          description: Empty for a count.
      required:
      - key
      - unit
      - value
    Measurement:
      type: object
      properties:
        report:
          type: string
        inspected_on:
          type: string
          format: date
        unit:
          type: string
          format: uuid
        unit_name:
          type: string
        index:
          type: integer
        present:
          type: boolean
        verdict:
          type: string
        simulated:
          type: boolean
        corrected:
          type: boolean
          description: A later report corrects this one.
        result:
          $ref: '#/components/schemas/GpuResult'
      required:
      - corrected
      - index
      - inspected_on
      - present
      - report
      - result
      - simulated
      - unit
      - unit_name
      - verdict
    Member:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        team:
          type: string
          format: uuid
          readOnly: true
        user:
          allOf:
          - $ref: '#/components/schemas/Person'
          readOnly: true
        role:
          enum:
          - admin
          - member
          - viewer
          type: string
          description: |-
            * `admin` - Admin
            * `member` - Member
            * `viewer` - Viewer
          x-spec-enum-id: cccf3cb44a707a16
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - id
      - role
      - team
      - user
    MemberRequest:
      type: object
      properties:
        role:
          enum:
          - admin
          - member
          - viewer
          type: string
          description: |-
            * `admin` - Admin
            * `member` - Member
            * `viewer` - Viewer
          x-spec-enum-id: cccf3cb44a707a16
      required:
      - role
    Mistake:
      type: object
      properties:
        message:
          type: string
        field:
          type: string
          description: Of the body or the query. Empty for the whole.
        line:
          type: integer
          description: Of a manifest.
        row:
          type: integer
          description: Of an imported file.
      required:
      - message
    NewDeliveryRequest:
      type: object
      properties:
        host:
          type: string
          format: uuid
        hosts:
          type: array
          items:
            $ref: '#/components/schemas/ServerLoginRequest'
          description: Or one for each server.
          maxItems: 144
        gpus:
          type: array
          items:
            type: string
            format: uuid
          description: Unless given, those that the order already has.
    NewEnrolmentRequest:
      type: object
      properties:
        hours:
          type: integer
          maximum: 720
          minimum: 1
          default: 24
    NewEnvironmentRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 50
      required:
      - name
    NewEvidenceRequest:
      type: object
      properties:
        text:
          type: string
          minLength: 1
          default: ''
          description: Pasted output.
        file:
          type: string
          format: binary
          description: Or a file or an archive, as multipart/form-data.
        moment:
          enum:
          - before
          - during
          - after
          - ''
          type: string
          description: |-
            * `before` - Before the burn
            * `during` - During the burn
            * `after` - After the burn
          x-spec-enum-id: 9aad3addf4d7e19d
          default: ''
        simulated:
          type: boolean
          default: false
        server:
          type: string
          default: ''
          description: Its id or name, where the output does not tell.
          maxLength: 100
    NewExtensionRequest:
      type: object
      properties:
        expected_price:
          type: string
          format: decimal
          pattern: ^-?\d{0,10}(?:\.\d{0,8})?$
          description: If the price is now another, the answer is `price_changed`.
        expected_currency:
          type: string
          minLength: 1
          description: Likewise.
          maxLength: 4
        days:
          enum:
          - 3
          - 7
          - 30
          type: integer
          description: |-
            * `3` - 3 days
            * `7` - 7 days
            * `30` - 30 days
          x-spec-enum-id: f002d8a3bf589385
      required:
      - days
    NewGpuRequest:
      type: object
      properties:
        index:
          type: integer
          maximum: 999
          minimum: 0
        uuid:
          type: string
          maxLength: 80
        serial:
          type: string
          maxLength: 80
    NewHealthCheckRequest:
      type: object
      properties:
        burn_seconds:
          type: integer
          maximum: 3600
          minimum: 0
          default: 0
          description: 0 reads the GPUs and loads none.
        python:
          type: string
          default: ''
          description: A Python with PyTorch on the host.
          maxLength: 200
    NewHostRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        address:
          type: string
          minLength: 1
          maxLength: 253
        port:
          type: integer
          maximum: 65535
          minimum: 1
          default: 22
        login:
          type: string
          minLength: 1
          maxLength: 64
        python:
          type: string
          minLength: 1
          default: python3
          maxLength: 200
        jump_address:
          type: string
          default: ''
          maxLength: 253
        jump_port:
          type: integer
          maximum: 65535
          minimum: 1
          default: 22
        jump_login:
          type: string
          default: ''
          maxLength: 64
        public_address:
          type: string
          default: ''
          description: Where customers connect, with no jump host.
          maxLength: 253
        public_port:
          type: integer
          maximum: 65535
          minimum: 1
          nullable: true
          description: Null for the same as `port`.
        customer_jump_login:
          type: string
          default: ''
          maxLength: 64
        host_key:
          type: string
          default: ''
          description: Left empty, the first test pins what it sees.
          maxLength: 10000
        jump_host_key:
          type: string
          default: ''
          maxLength: 10000
      required:
      - address
      - login
      - name
    NewInvoiceRequest:
      type: object
      properties:
        extension:
          type: string
          format: uuid
          nullable: true
          description: To pay for it, and not the order.
    NewLiveInspectionsRequest:
      type: object
      properties:
        python:
          type: string
          description: A Python with PyTorch on the host.
          maxLength: 200
        install:
          type: string
          description: pip's arguments, to build that Python instead.
          maxLength: 500
        units:
          type: array
          items:
            type: string
            format: uuid
          maxItems: 500
          minItems: 1
        burn_seconds:
          type: integer
          maximum: 86400
          minimum: 0
          description: In place of the depth's. 0 for no load.
        depth:
          enum:
          - quick
          - standard
          - long
          type: string
          x-spec-enum-id: 959b6245cf74b647
          description: |-
            `quick` when only `burn_seconds` is given.

            * `quick` - quick
            * `standard` - standard
            * `long` - long
        servers:
          type: array
          items:
            type: string
            format: uuid
          description: Only these servers of the units.
          maxItems: 500
      required:
      - units
    NewOrderRequest:
      type: object
      properties:
        expected_price:
          type: string
          format: decimal
          pattern: ^-?\d{0,10}(?:\.\d{0,8})?$
          description: If the price is now another, the answer is `price_changed`.
        expected_currency:
          type: string
          minLength: 1
          description: Likewise.
          maxLength: 4
        offer:
          type: string
          format: uuid
        days:
          enum:
          - 3
          - 7
          - 30
          type: integer
          description: |-
            * `3` - 3 days
            * `7` - 7 days
            * `30` - 30 days
          x-spec-enum-id: f002d8a3bf589385
        preset:
          enum:
          - ubuntu
          - pytorch
          - blender
          - custom
          type: string
          description: |-
            * `ubuntu` - Ubuntu
            * `pytorch` - PyTorch
            * `blender` - Blender
            * `custom` - Custom
          x-spec-enum-id: 3dc25b852c10bb93
        team:
          type: string
          format: uuid
          description: Needed only when you work in several teams.
        continues:
          type: string
          nullable: true
          minLength: 1
          description: The reference of the order that this one renews.
          maxLength: 60
      required:
      - days
      - offer
      - preset
    NewPhotoRequest:
      type: object
      properties:
        file:
          type: string
          format: binary
        caption:
          type: string
          default: ''
          maxLength: 200
      required:
      - file
    NewQuestionRequest:
      type: object
      properties:
        text:
          type: string
          minLength: 1
          maxLength: 4000
        subject:
          type: string
          minLength: 1
          maxLength: 200
      required:
      - subject
      - text
    NewRunRequest:
      type: object
      properties:
        steps:
          type: array
          items:
            enum:
            - scope
            - setup
            - inventory
            - access
            - loading
            - execution
            - result
            - export
            type: string
            description: |-
              * `scope` - scope
              * `setup` - setup
              * `inventory` - inventory
              * `access` - access
              * `loading` - loading
              * `execution` - execution
              * `result` - result
              * `export` - export
            x-spec-enum-id: 6c49dbdb017d23ca
          description: 'Only these and what they need: a diagnostic run.'
        input:
          type: string
          minLength: 1
          description: 'Only this input: a diagnostic run.'
          maxLength: 255
        trial:
          type: boolean
          description: A full run that cannot be accepted, and holds no later version
            to its criteria.
    NewServerRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          description: A lone server has its unit's.
          maxLength: 100
        host:
          type: string
          format: uuid
          nullable: true
        serial:
          type: string
          maxLength: 100
        labels:
          type: array
          items:
            $ref: '#/components/schemas/SerialLabelRequest'
          maxItems: 20
        gpus:
          type: array
          items:
            $ref: '#/components/schemas/NewGpuRequest'
          description: Each `index` is within the server.
          maxItems: 576
        gpu_count:
          type: integer
          maximum: 576
          minimum: 1
          description: Or how many.
      required:
      - name
    NewShareLinkRequest:
      type: object
      properties:
        label:
          type: string
          default: ''
          maxLength: 100
    NewSshKeysRequest:
      type: object
      properties:
        keys:
          type: string
          minLength: 1
          description: Public keys, one a line, without options.
      required:
      - keys
    NewStaffRequest:
      type: object
      properties:
        email:
          type: string
          format: email
          minLength: 1
          maxLength: 254
        name:
          type: string
          default: ''
          maxLength: 150
        staff_roles:
          type: array
          items:
            enum:
            - billing
            - operations
            - approver
            type: string
            description: |-
              * `billing` - Billing
              * `operations` - Operations
              * `approver` - Approver
            x-spec-enum-id: c57297bb792c7a7a
          maxItems: 3
      required:
      - email
      - staff_roles
    NewSurveyRequest:
      type: object
      properties:
        workdir:
          type: string
          maxLength: 1000
        activate:
          type: string
          maxLength: 1000
    NewTeamRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 150
      required:
      - name
    NewTokenRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        days:
          type: integer
          maximum: 366
          minimum: 1
          default: 90
          description: A token made with a token expires no later than that one.
        read_only:
          type: boolean
          default: false
      required:
      - name
    NewTunnelRequest:
      type: object
      properties:
        jump_address:
          type: string
          minLength: 1
          maxLength: 253
        jump_port:
          type: integer
          maximum: 65535
          minimum: 1
          default: 22
        jump_login:
          type: string
          minLength: 1
          description: The portal's login on the jump host.
          maxLength: 64
        jump_host_key:
          type: string
          minLength: 1
          description: Unless another host has it.
          maxLength: 10000
        login:
          type: string
          minLength: 1
          default: tunnel
          description: The tunnel's login on the jump host.
          maxLength: 32
        port:
          type: integer
          maximum: 65535
          minimum: 1024
          description: On the jump host. Unless given, a free one.
        ssh_port:
          type: integer
          maximum: 65535
          minimum: 1
          description: On the machine. Unless given, the host's port so far.
        public:
          type: boolean
          default: true
          description: Customers connect straight to `port`.
      required:
      - jump_address
      - jump_login
    NewUnitRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        offer:
          type: string
          format: uuid
        kind:
          enum:
          - server
          - node
          - rack
          type: string
          description: |-
            * `server` - Server
            * `node` - Node
            * `rack` - Rack
          x-spec-enum-id: 5a931d3e053a4afc
        manufacturer:
          type: string
          maxLength: 100
        model:
          type: string
          maxLength: 100
        serial:
          type: string
          maxLength: 100
        host:
          type: string
          format: uuid
          nullable: true
          description: Of its first server.
        smaller_offers:
          type: array
          items:
            type: string
            format: uuid
        gpus:
          type: array
          items:
            $ref: '#/components/schemas/NewGpuRequest'
          description: Unless given, the offer's count.
          maxItems: 576
        servers:
          type: array
          items:
            $ref: '#/components/schemas/NewServerRequest'
          maxItems: 144
      required:
      - name
      - offer
    NewsReadRequest:
      type: object
      properties:
        until:
          type: string
          format: date-time
          description: The `since` of the newest that you saw; else now.
    NoticeSettings:
      type: object
      properties:
        email_off:
          type: array
          items:
            enum:
            - unreachable
            - fault
            - own_fault
            - script
            - retrieval
            - rollback
            - question
            - payment
            - invoice
            - refund
            - delivery
            - extension
            - ssh_keys
            - adoption
            - stale
            - missing
            - review
            - loosened
            - gap
            - acceptance
            - launch
            - unpaid
            - reclaim
            - quarantine
            - inspection
            - ending
            - hold
            - enrolled
            - ordered
            - paid
            - delivered
            - host_replaced
            - extended
            - ended_early
            - data_kept
            type: string
            description: |-
              * `unreachable` - Unreachable hosts
              * `fault` - Faults in rented GPUs
              * `own_fault` - Faults in your GPUs
              * `script` - Provisioning that failed
              * `retrieval` - Results to retrieve
              * `rollback` - Rollback requests
              * `question` - Questions from customers
              * `payment` - Payments to confirm
              * `invoice` - Invoices to decide
              * `refund` - Refunds to make
              * `delivery` - Orders to deliver
              * `extension` - Extensions to grant
              * `ssh_keys` - SSH keys to install
              * `adoption` - Adoptions to decide
              * `stale` - Stale acceptances
              * `missing` - Missing items and failed checks
              * `review` - Reviews
              * `loosened` - Loosened criteria
              * `gap` - Gaps to sign
              * `acceptance` - Runs to accept
              * `launch` - Launch questions
              * `unpaid` - Payments to make
              * `reclaim` - GPUs to reclaim
              * `quarantine` - GPUs in quarantine
              * `inspection` - Inspections to read
              * `ending` - Rentals about to end
              * `hold` - Holds that ended
              * `enrolled` - New machines to confirm
              * `ordered` - Orders placed
              * `paid` - Payments confirmed
              * `delivered` - Hosts delivered
              * `host_replaced` - Hosts replaced
              * `extended` - Rentals extended
              * `ended_early` - Early ends
              * `data_kept` - Data kept
            x-spec-enum-id: 1e6adf18c6f9c325
          description: The kinds that bring you no e-mail.
          maxItems: 100
        kinds:
          type: array
          items:
            type: string
          readOnly: true
          description: Those that can come to you, and can be turned off.
      required:
      - email_off
      - kinds
    NoticeSettingsRequest:
      type: object
      properties:
        email_off:
          type: array
          items:
            enum:
            - unreachable
            - fault
            - own_fault
            - script
            - retrieval
            - rollback
            - question
            - payment
            - invoice
            - refund
            - delivery
            - extension
            - ssh_keys
            - adoption
            - stale
            - missing
            - review
            - loosened
            - gap
            - acceptance
            - launch
            - unpaid
            - reclaim
            - quarantine
            - inspection
            - ending
            - hold
            - enrolled
            - ordered
            - paid
            - delivered
            - host_replaced
            - extended
            - ended_early
            - data_kept
            type: string
            description: |-
              * `unreachable` - Unreachable hosts
              * `fault` - Faults in rented GPUs
              * `own_fault` - Faults in your GPUs
              * `script` - Provisioning that failed
              * `retrieval` - Results to retrieve
              * `rollback` - Rollback requests
              * `question` - Questions from customers
              * `payment` - Payments to confirm
              * `invoice` - Invoices to decide
              * `refund` - Refunds to make
              * `delivery` - Orders to deliver
              * `extension` - Extensions to grant
              * `ssh_keys` - SSH keys to install
              * `adoption` - Adoptions to decide
              * `stale` - Stale acceptances
              * `missing` - Missing items and failed checks
              * `review` - Reviews
              * `loosened` - Loosened criteria
              * `gap` - Gaps to sign
              * `acceptance` - Runs to accept
              * `launch` - Launch questions
              * `unpaid` - Payments to make
              * `reclaim` - GPUs to reclaim
              * `quarantine` - GPUs in quarantine
              * `inspection` - Inspections to read
              * `ending` - Rentals about to end
              * `hold` - Holds that ended
              * `enrolled` - New machines to confirm
              * `ordered` - Orders placed
              * `paid` - Payments confirmed
              * `delivered` - Hosts delivered
              * `host_replaced` - Hosts replaced
              * `extended` - Rentals extended
              * `ended_early` - Early ends
              * `data_kept` - Data kept
            x-spec-enum-id: 1e6adf18c6f9c325
          description: The kinds that bring you no e-mail.
          maxItems: 100
      required:
      - email_off
    Offer:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 100
        description:
          type: string
        vendor:
          enum:
          - nvidia
          - amd
          type: string
          description: |-
            * `nvidia` - NVIDIA
            * `amd` - AMD
          x-spec-enum-id: 6d81532dfc4ee1c6
        gpu_model:
          type: string
          maxLength: 100
        gpu_count:
          type: integer
          maximum: 32767
          minimum: 0
        memory_mib:
          type: integer
          maximum: 2147483647
          minimum: 0
          title: Memory per GPU (MiB)
        links:
          type: integer
          maximum: 32767
          minimum: 0
          title: Active links per GPU
        ecc:
          type: boolean
          nullable: true
          title: ECC memory
          description: 'Empty: as the model usually has it.'
        floors:
          title: Speed floors
          description: The least of each measurement, by key.
        network_ports:
          type: integer
          maximum: 32767
          minimum: 0
          nullable: true
          title: InfiniBand or RoCE ports per server
        network_gbits:
          type: integer
          maximum: 32767
          minimum: 0
          nullable: true
          title: Rate per port (Gb/s)
        cpu_cores:
          type: integer
          maximum: 2147483647
          minimum: 0
          nullable: true
        ram_gib:
          type: integer
          maximum: 2147483647
          minimum: 0
          nullable: true
          title: RAM (GiB)
        disk_gib:
          type: integer
          maximum: 2147483647
          minimum: 0
          nullable: true
          title: Disk (GiB)
        currency:
          type: string
          maxLength: 4
        price_3_days:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
        price_7_days:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
        price_30_days:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
        listed:
          type: boolean
        in_stock:
          type: boolean
          readOnly: true
        stock:
          type: integer
          readOnly: true
          description: How many more orders would get GPUs now.
        stock_not_inspected:
          type: integer
          readOnly: true
          description: How many of those units have no report.
        stock_failed:
          type: integer
          readOnly: true
          description: How many failed their current report.
        simulated:
          type: boolean
          readOnly: true
          description: Some unit behind it is simulated.
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - gpu_count
      - gpu_model
      - id
      - in_stock
      - memory_mib
      - name
      - price_30_days
      - price_3_days
      - price_7_days
      - simulated
      - stock
      - stock_failed
      - stock_not_inspected
      - vendor
    OfferRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        description:
          type: string
        vendor:
          enum:
          - nvidia
          - amd
          type: string
          description: |-
            * `nvidia` - NVIDIA
            * `amd` - AMD
          x-spec-enum-id: 6d81532dfc4ee1c6
        gpu_model:
          type: string
          minLength: 1
          maxLength: 100
        gpu_count:
          type: integer
          maximum: 32767
          minimum: 0
        memory_mib:
          type: integer
          maximum: 2147483647
          minimum: 0
          title: Memory per GPU (MiB)
        links:
          type: integer
          maximum: 32767
          minimum: 0
          title: Active links per GPU
        ecc:
          type: boolean
          nullable: true
          title: ECC memory
          description: 'Empty: as the model usually has it.'
        floors:
          title: Speed floors
          description: The least of each measurement, by key.
        network_ports:
          type: integer
          maximum: 32767
          minimum: 0
          nullable: true
          title: InfiniBand or RoCE ports per server
        network_gbits:
          type: integer
          maximum: 32767
          minimum: 0
          nullable: true
          title: Rate per port (Gb/s)
        cpu_cores:
          type: integer
          maximum: 2147483647
          minimum: 0
          nullable: true
        ram_gib:
          type: integer
          maximum: 2147483647
          minimum: 0
          nullable: true
          title: RAM (GiB)
        disk_gib:
          type: integer
          maximum: 2147483647
          minimum: 0
          nullable: true
          title: Disk (GiB)
        currency:
          type: string
          minLength: 1
          maxLength: 4
        price_3_days:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
        price_7_days:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
        price_30_days:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
        listed:
          type: boolean
      required:
      - gpu_count
      - gpu_model
      - memory_mib
      - name
      - price_30_days
      - price_3_days
      - price_7_days
      - vendor
    OptionalReasonRequest:
      type: object
      properties:
        reason:
          type: string
          maxLength: 4000
    Order:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        reference:
          type: string
        team:
          type: string
          format: uuid
        team_name:
          type: string
        ordered_by:
          $ref: '#/components/schemas/Person'
        offer:
          type: string
          format: uuid
        vendor:
          enum:
          - nvidia
          - amd
          type: string
          description: |-
            * `nvidia` - NVIDIA
            * `amd` - AMD
          x-spec-enum-id: 6d81532dfc4ee1c6
        gpu_model:
          type: string
          maxLength: 100
        gpu_count:
          type: integer
          maximum: 32767
          minimum: 0
        memory_mib:
          type: integer
          maximum: 2147483647
          minimum: 0
          title: Memory per GPU (MiB)
        links:
          type: integer
          maximum: 32767
          minimum: 0
          title: Active links per GPU
        cpu_cores:
          type: integer
          maximum: 2147483647
          minimum: 0
          nullable: true
        ram_gib:
          type: integer
          maximum: 2147483647
          minimum: 0
          nullable: true
          title: RAM (GiB)
        disk_gib:
          type: integer
          maximum: 2147483647
          minimum: 0
          nullable: true
          title: Disk (GiB)
        ecc:
          type: boolean
          nullable: true
          title: ECC memory
          description: 'Empty: as the model usually has it.'
        network_ports:
          type: integer
          maximum: 32767
          minimum: 0
          nullable: true
          title: InfiniBand or RoCE ports per server
        network_gbits:
          type: integer
          maximum: 32767
          minimum: 0
          nullable: true
          title: Rate per port (Gb/s)
        floors:
          title: Speed floors
          description: The least of each measurement, by key.
        days:
          enum:
          - 3
          - 7
          - 30
          type: integer
          description: |-
            * `3` - 3 days
            * `7` - 7 days
            * `30` - 30 days
          x-spec-enum-id: f002d8a3bf589385
        preset:
          enum:
          - ubuntu
          - pytorch
          - blender
          - custom
          type: string
          description: |-
            * `ubuntu` - Ubuntu
            * `pytorch` - PyTorch
            * `blender` - Blender
            * `custom` - Custom
          x-spec-enum-id: 3dc25b852c10bb93
        price:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
        currency:
          type: string
          maxLength: 4
        payment:
          enum:
          - unpaid
          - signalled
          - confirmed
          type: string
          description: |-
            * `unpaid` - Unpaid
            * `signalled` - Signalled
            * `confirmed` - Confirmed
          x-spec-enum-id: 22d321b871bf5794
        provisioning:
          enum:
          - waiting
          - preparing
          - delivered
          - ended
          - cancelled
          type: string
          description: |-
            * `waiting` - Waiting
            * `preparing` - Preparing
            * `delivered` - Delivered
            * `ended` - Ended
            * `cancelled` - Cancelled
          x-spec-enum-id: 8556869dc16ab0fd
        created_at:
          type: string
          format: date-time
          readOnly: true
        starts_at:
          type: string
          format: date-time
          nullable: true
        ends_at:
          type: string
          format: date-time
          nullable: true
        seconds_left:
          type: integer
          nullable: true
          readOnly: true
          description: Null unless the rental is running.
        acceptance_owner:
          allOf:
          - $ref: '#/components/schemas/Person'
          readOnly: true
          nullable: true
        switch_owner:
          allOf:
          - $ref: '#/components/schemas/Person'
          readOnly: true
          nullable: true
          description: Null means the provider's approvers.
        gpus:
          type: array
          items:
            $ref: '#/components/schemas/Gpu'
          readOnly: true
        connection:
          allOf:
          - $ref: '#/components/schemas/Connection'
          readOnly: true
          nullable: true
          description: The first of `connections`.
        connections:
          type: array
          items:
            $ref: '#/components/schemas/Connection'
          readOnly: true
          description: One for each server, by rank.
        simulated:
          type: boolean
        continues:
          type: string
          nullable: true
        renewal:
          type: string
          nullable: true
        hold:
          type: string
          nullable: true
          readOnly: true
          description: 'While waiting: `held`, `expired`, `released`, or null for
            none.'
        hold_expires_at:
          type: string
          format: date-time
          nullable: true
          readOnly: true
          description: Null unless an unpaid hold is running out.
        keys_pending:
          type: boolean
        turns:
          type: array
          items:
            $ref: '#/components/schemas/Turn'
          description: What is open on it. Lists leave it out.
        transaction:
          type: string
          description: As the customer gave it, or empty.
        payment_instructions:
          type: string
          readOnly: true
          description: With the amount and reference filled in.
        payment_uris:
          type: array
          items:
            type: string
          readOnly: true
          description: Those in the instructions, for a wallet or a QR code.
      required:
      - acceptance_owner
      - connection
      - connections
      - continues
      - created_at
      - days
      - gpu_count
      - gpu_model
      - gpus
      - hold
      - hold_expires_at
      - id
      - memory_mib
      - offer
      - ordered_by
      - payment_instructions
      - payment_uris
      - preset
      - price
      - reference
      - renewal
      - seconds_left
      - simulated
      - switch_owner
      - team
      - team_name
      - transaction
      - vendor
    OrderingSettings:
      type: object
      properties:
        payment_instructions:
          type: string
          maxLength: 4000
        receipt_issuer:
          type: string
          maxLength: 500
        hold_hours:
          type: integer
          maximum: 720
          minimum: 1
        holds_per_team:
          type: integer
          maximum: 100
          minimum: 0
    OwnerAssignmentRequest:
      type: object
      properties:
        reason:
          type: string
          maxLength: 4000
        role:
          type: string
          minLength: 1
          description: '`acceptance` or `switch`.'
          pattern: ^(acceptance|switch)$
        user:
          type: string
          format: uuid
          nullable: true
          description: 'A member''s user id. Null: the provider''s approvers.'
        email:
          type: string
          minLength: 1
          description: Or a member's e-mail address.
          maxLength: 254
      required:
      - role
    PaginatedDeliveryList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Delivery'
    PaginatedEnrolledMachineList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/EnrolledMachine'
    PaginatedEnrolmentList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Enrolment'
    PaginatedEnvironmentList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Environment'
    PaginatedExtensionList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Extension'
    PaginatedFleetGpuList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/FleetGpu'
    PaginatedFleetUnitList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/FleetUnit'
    PaginatedHealthCheckSummaryList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/HealthCheckSummary'
    PaginatedHistoryEntryList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/HistoryEntry'
    PaginatedHostList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Host'
    PaginatedInboxItemList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/InboxItem'
    PaginatedInspectionSummaryList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/InspectionSummary'
    PaginatedInvitationList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Invitation'
    PaginatedInvoiceList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Invoice'
    PaginatedJobList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Job'
    PaginatedLiveInspectionList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/LiveInspection'
    PaginatedLoginList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Login'
    PaginatedManifestVersionSummaryList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/ManifestVersionSummary'
    PaginatedMemberList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Member'
    PaginatedOfferList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Offer'
    PaginatedOrderList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Order'
    PaginatedProviderWebhookList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/ProviderWebhook'
    PaginatedQuestionList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Question'
    PaginatedReclaimList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Reclaim'
    PaginatedRefundList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Refund'
    PaginatedReportSummaryList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/ReportSummary'
    PaginatedRunSummaryList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/RunSummary'
    PaginatedScriptList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Script'
    PaginatedServerList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Server'
    PaginatedShareLinkList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/ShareLink'
    PaginatedSigningKeyList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/SigningKey'
    PaginatedSshKeyList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/SshKey'
    PaginatedStaffList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Staff'
    PaginatedSurveyList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Survey'
    PaginatedSwitchList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Switch'
    PaginatedTaskReferenceList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/TaskReference'
    PaginatedTeamKeyList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/TeamKey'
    PaginatedTeamList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Team'
    PaginatedTokenList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Token'
    PaginatedUnitList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Unit'
    PaginatedWebhookList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Webhook'
    PaginatedWebhookMessageList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/WebhookMessage'
    PartCondition:
      type: object
      properties:
        state:
          enum:
          - not_checked
          - good
          - worn
          - defective
          type: string
          description: |-
            * `not_checked` - Not checked
            * `good` - Good
            * `worn` - Cosmetic wear
            * `defective` - Defective
          x-spec-enum-id: 762f17a5f0897e42
        note:
          type: string
          default: ''
          maxLength: 500
      required:
      - state
    PartConditionRequest:
      type: object
      properties:
        state:
          enum:
          - not_checked
          - good
          - worn
          - defective
          type: string
          description: |-
            * `not_checked` - Not checked
            * `good` - Good
            * `worn` - Cosmetic wear
            * `defective` - Defective
          x-spec-enum-id: 762f17a5f0897e42
        note:
          type: string
          default: ''
          maxLength: 500
      required:
      - state
    PastedPackagesRequest:
      type: object
      properties:
        source:
          type: string
          minLength: 1
          description: The manifest's text, YAML or JSON.
        packages:
          type: string
          minLength: 1
          description: The output of pip freeze or conda, or a requirements.txt.
      required:
      - packages
      - source
    PatchedGpuRequest:
      type: object
      properties:
        index:
          type: integer
          maximum: 999
          minimum: 0
        uuid:
          type: string
          maxLength: 80
        serial:
          type: string
          maxLength: 80
        server:
          type: string
          format: uuid
          description: Needed in a unit of several servers.
    PatchedHostChangeRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        address:
          type: string
          minLength: 1
          maxLength: 253
        port:
          type: integer
          maximum: 65535
          minimum: 1
          default: 22
        login:
          type: string
          minLength: 1
          maxLength: 64
        python:
          type: string
          minLength: 1
          default: python3
          maxLength: 200
        jump_address:
          type: string
          default: ''
          maxLength: 253
        jump_port:
          type: integer
          maximum: 65535
          minimum: 1
          default: 22
        jump_login:
          type: string
          default: ''
          maxLength: 64
        public_address:
          type: string
          default: ''
          description: Where customers connect, with no jump host.
          maxLength: 253
        public_port:
          type: integer
          maximum: 65535
          minimum: 1
          nullable: true
          description: Null for the same as `port`.
        customer_jump_login:
          type: string
          default: ''
          maxLength: 64
    PatchedInspectionChangeRequest:
      type: object
      description: A misspelt field would otherwise be dropped in silence, and with
        it a defect.
      properties:
        inspected_on:
          type: string
          format: date
        manufacturer:
          type: string
          maxLength: 100
        model:
          type: string
          maxLength: 100
        serials:
          type: array
          items:
            $ref: '#/components/schemas/SerialLabelRequest'
        condition:
          $ref: '#/components/schemas/VisualConditionRequest'
        power:
          enum:
          - not_tried
          - 'on'
          - fails
          - unavailable
          type: string
          description: |-
            * `not_tried` - Not tried
            * `on` - Powers on
            * `fails` - Does not power on
            * `unavailable` - Cannot be powered here
          x-spec-enum-id: d03f2cb632290d44
        power_note:
          type: string
          maxLength: 500
        as_lot:
          type: boolean
        limits:
          type: array
          items:
            $ref: '#/components/schemas/StatedLimitRequest'
        notes:
          type: string
          maxLength: 4000
        publish_evidence:
          type: boolean
        revision:
          type: integer
          description: Refuse if the draft has changed since this one.
    PatchedMeRequest:
      type: object
      properties:
        name:
          type: string
          maxLength: 150
        time_zone:
          type: string
          maxLength: 64
    PatchedMemberRequest:
      type: object
      properties:
        role:
          enum:
          - admin
          - member
          - viewer
          type: string
          description: |-
            * `admin` - Admin
            * `member` - Member
            * `viewer` - Viewer
          x-spec-enum-id: cccf3cb44a707a16
    PatchedOfferRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        description:
          type: string
        vendor:
          enum:
          - nvidia
          - amd
          type: string
          description: |-
            * `nvidia` - NVIDIA
            * `amd` - AMD
          x-spec-enum-id: 6d81532dfc4ee1c6
        gpu_model:
          type: string
          minLength: 1
          maxLength: 100
        gpu_count:
          type: integer
          maximum: 32767
          minimum: 0
        memory_mib:
          type: integer
          maximum: 2147483647
          minimum: 0
          title: Memory per GPU (MiB)
        links:
          type: integer
          maximum: 32767
          minimum: 0
          title: Active links per GPU
        ecc:
          type: boolean
          nullable: true
          title: ECC memory
          description: 'Empty: as the model usually has it.'
        floors:
          title: Speed floors
          description: The least of each measurement, by key.
        network_ports:
          type: integer
          maximum: 32767
          minimum: 0
          nullable: true
          title: InfiniBand or RoCE ports per server
        network_gbits:
          type: integer
          maximum: 32767
          minimum: 0
          nullable: true
          title: Rate per port (Gb/s)
        cpu_cores:
          type: integer
          maximum: 2147483647
          minimum: 0
          nullable: true
        ram_gib:
          type: integer
          maximum: 2147483647
          minimum: 0
          nullable: true
          title: RAM (GiB)
        disk_gib:
          type: integer
          maximum: 2147483647
          minimum: 0
          nullable: true
          title: Disk (GiB)
        currency:
          type: string
          minLength: 1
          maxLength: 4
        price_3_days:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
        price_7_days:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
        price_30_days:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
        listed:
          type: boolean
    PatchedOrderingSettingsRequest:
      type: object
      properties:
        payment_instructions:
          type: string
          maxLength: 4000
        receipt_issuer:
          type: string
          maxLength: 500
        hold_hours:
          type: integer
          maximum: 720
          minimum: 1
        holds_per_team:
          type: integer
          maximum: 100
          minimum: 0
    PatchedPhotoChangeRequest:
      type: object
      properties:
        caption:
          type: string
          maxLength: 200
    PatchedProviderWebhookRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        url:
          type: string
          minLength: 1
          maxLength: 2000
        events:
          type: array
          items:
            enum:
            - order.placed
            - order.delivered
            - order.host_replaced
            - order.ended
            - order.cancelled
            - payment.signalled
            - payment.confirmed
            - refund.due
            - refund.recorded
            - hold.expired
            - hold.lost
            - hold.released
            - extension.requested
            - extension.granted
            - extension.payment_confirmed
            - manifest.written
            - run.started
            - run.ended
            - check.reviewed
            - gap.accepted
            - run.accepted
            - run.rejected
            - run.adopted
            - run.declined
            - acceptance.stale
            - acceptance.restored
            - rollback.requested
            - rollback.declined
            - reference.rolled_back
            - fault.found
            - output.not_kept
            - question.asked
            - question.answered
            - launch.handed_over
            - retrieval.ended
            - retrieval.confirmed
            - retrieval.reopened
            - unit.added
            - unit.delivered
            - unit.returned
            - unit.retired
            - unit.brought_back
            - gpu.quarantined
            - gpu.released
            - inspection.ended
            - inspection.waiting
            - report.issued
            - reclaim.opened
            - reclaim.closed
            - host.added
            - host.unreachable
            - host.reachable
            - host.key_accepted
            - host.retired
            - host.brought_back
            type: string
            description: |-
              * `order.placed` - order.placed
              * `order.delivered` - order.delivered
              * `order.host_replaced` - order.host_replaced
              * `order.ended` - order.ended
              * `order.cancelled` - order.cancelled
              * `payment.signalled` - payment.signalled
              * `payment.confirmed` - payment.confirmed
              * `refund.due` - refund.due
              * `refund.recorded` - refund.recorded
              * `hold.expired` - hold.expired
              * `hold.lost` - hold.lost
              * `hold.released` - hold.released
              * `extension.requested` - extension.requested
              * `extension.granted` - extension.granted
              * `extension.payment_confirmed` - extension.payment_confirmed
              * `manifest.written` - manifest.written
              * `run.started` - run.started
              * `run.ended` - run.ended
              * `check.reviewed` - check.reviewed
              * `gap.accepted` - gap.accepted
              * `run.accepted` - run.accepted
              * `run.rejected` - run.rejected
              * `run.adopted` - run.adopted
              * `run.declined` - run.declined
              * `acceptance.stale` - acceptance.stale
              * `acceptance.restored` - acceptance.restored
              * `rollback.requested` - rollback.requested
              * `rollback.declined` - rollback.declined
              * `reference.rolled_back` - reference.rolled_back
              * `fault.found` - fault.found
              * `output.not_kept` - output.not_kept
              * `question.asked` - question.asked
              * `question.answered` - question.answered
              * `launch.handed_over` - launch.handed_over
              * `retrieval.ended` - retrieval.ended
              * `retrieval.confirmed` - retrieval.confirmed
              * `retrieval.reopened` - retrieval.reopened
              * `unit.added` - unit.added
              * `unit.delivered` - unit.delivered
              * `unit.returned` - unit.returned
              * `unit.retired` - unit.retired
              * `unit.brought_back` - unit.brought_back
              * `gpu.quarantined` - gpu.quarantined
              * `gpu.released` - gpu.released
              * `inspection.ended` - inspection.ended
              * `inspection.waiting` - inspection.waiting
              * `report.issued` - report.issued
              * `reclaim.opened` - reclaim.opened
              * `reclaim.closed` - reclaim.closed
              * `host.added` - host.added
              * `host.unreachable` - host.unreachable
              * `host.reachable` - host.reachable
              * `host.key_accepted` - host.key_accepted
              * `host.retired` - host.retired
              * `host.brought_back` - host.brought_back
            x-spec-enum-id: d0dd4b6ec863eef7
          description: Empty for all.
          maxItems: 100
        active:
          type: boolean
    PatchedServerRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          description: A lone server has its unit's.
          maxLength: 100
        host:
          type: string
          format: uuid
          nullable: true
        serial:
          type: string
          maxLength: 100
        labels:
          type: array
          items:
            $ref: '#/components/schemas/SerialLabelRequest'
          maxItems: 20
    PatchedTeamRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 150
        two_person_rule:
          type: boolean
          description: Whoever accepted a run may not also adopt it, and a shared
            gap needs two people.
    PatchedUnitRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        offer:
          type: string
          format: uuid
        kind:
          enum:
          - server
          - node
          - rack
          type: string
          description: |-
            * `server` - Server
            * `node` - Node
            * `rack` - Rack
          x-spec-enum-id: 5a931d3e053a4afc
        manufacturer:
          type: string
          maxLength: 100
        model:
          type: string
          maxLength: 100
        serial:
          type: string
          maxLength: 100
        host:
          type: string
          format: uuid
          nullable: true
          description: Of its first server.
        smaller_offers:
          type: array
          items:
            type: string
            format: uuid
    PatchedWebhookRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        url:
          type: string
          minLength: 1
          maxLength: 2000
        events:
          type: array
          items:
            enum:
            - order.placed
            - order.delivered
            - order.host_replaced
            - order.ended
            - order.cancelled
            - payment.signalled
            - payment.confirmed
            - refund.due
            - refund.recorded
            - hold.expired
            - hold.lost
            - hold.released
            - extension.requested
            - extension.granted
            - extension.payment_confirmed
            - manifest.written
            - run.started
            - run.ended
            - check.reviewed
            - gap.accepted
            - run.accepted
            - run.rejected
            - run.adopted
            - run.declined
            - acceptance.stale
            - acceptance.restored
            - rollback.requested
            - rollback.declined
            - reference.rolled_back
            - fault.found
            - output.not_kept
            - question.asked
            - question.answered
            - launch.handed_over
            - retrieval.ended
            - retrieval.confirmed
            - retrieval.reopened
            type: string
            description: |-
              * `order.placed` - order.placed
              * `order.delivered` - order.delivered
              * `order.host_replaced` - order.host_replaced
              * `order.ended` - order.ended
              * `order.cancelled` - order.cancelled
              * `payment.signalled` - payment.signalled
              * `payment.confirmed` - payment.confirmed
              * `refund.due` - refund.due
              * `refund.recorded` - refund.recorded
              * `hold.expired` - hold.expired
              * `hold.lost` - hold.lost
              * `hold.released` - hold.released
              * `extension.requested` - extension.requested
              * `extension.granted` - extension.granted
              * `extension.payment_confirmed` - extension.payment_confirmed
              * `manifest.written` - manifest.written
              * `run.started` - run.started
              * `run.ended` - run.ended
              * `check.reviewed` - check.reviewed
              * `gap.accepted` - gap.accepted
              * `run.accepted` - run.accepted
              * `run.rejected` - run.rejected
              * `run.adopted` - run.adopted
              * `run.declined` - run.declined
              * `acceptance.stale` - acceptance.stale
              * `acceptance.restored` - acceptance.restored
              * `rollback.requested` - rollback.requested
              * `rollback.declined` - rollback.declined
              * `reference.rolled_back` - reference.rolled_back
              * `fault.found` - fault.found
              * `output.not_kept` - output.not_kept
              * `question.asked` - question.asked
              * `question.answered` - question.answered
              * `launch.handed_over` - launch.handed_over
              * `retrieval.ended` - retrieval.ended
              * `retrieval.confirmed` - retrieval.confirmed
              * `retrieval.reopened` - retrieval.reopened
            x-spec-enum-id: 99ae96445d0ba4c2
          description: Empty for all.
          maxItems: 100
        active:
          type: boolean
    Person:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        email:
          type: string
          format: email
          maxLength: 254
        name:
          type: string
          maxLength: 150
      required:
      - email
      - id
    PersonRequest:
      type: object
      properties:
        email:
          type: string
          format: email
          minLength: 1
          maxLength: 254
        name:
          type: string
          maxLength: 150
      required:
      - email
    PreparationRequest:
      type: object
      properties:
        gpus:
          type: array
          items:
            type: string
            format: uuid
          description: The ids of as many GPUs as were ordered, all of one unit.
      required:
      - gpus
    Preparing:
      type: object
      properties:
        logins:
          type: array
          items:
            $ref: '#/components/schemas/Login'
      required:
      - logins
    Problem:
      type: object
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
        code:
          type: string
          description: Stable; branch on this.
        detail:
          type: string
          description: A sentence for a person.
        errors:
          type: array
          items:
            $ref: '#/components/schemas/Mistake'
          description: With some 400s.
      required:
      - code
      - detail
      - status
      - title
      - type
    ProviderWebhook:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 100
        url:
          type: string
          maxLength: 2000
        events:
          type: array
          items:
            enum:
            - order.placed
            - order.delivered
            - order.host_replaced
            - order.ended
            - order.cancelled
            - payment.signalled
            - payment.confirmed
            - refund.due
            - refund.recorded
            - hold.expired
            - hold.lost
            - hold.released
            - extension.requested
            - extension.granted
            - extension.payment_confirmed
            - manifest.written
            - run.started
            - run.ended
            - check.reviewed
            - gap.accepted
            - run.accepted
            - run.rejected
            - run.adopted
            - run.declined
            - acceptance.stale
            - acceptance.restored
            - rollback.requested
            - rollback.declined
            - reference.rolled_back
            - fault.found
            - output.not_kept
            - question.asked
            - question.answered
            - launch.handed_over
            - retrieval.ended
            - retrieval.confirmed
            - retrieval.reopened
            - unit.added
            - unit.delivered
            - unit.returned
            - unit.retired
            - unit.brought_back
            - gpu.quarantined
            - gpu.released
            - inspection.ended
            - inspection.waiting
            - report.issued
            - reclaim.opened
            - reclaim.closed
            - host.added
            - host.unreachable
            - host.reachable
            - host.key_accepted
            - host.retired
            - host.brought_back
            type: string
            description: |-
              * `order.placed` - order.placed
              * `order.delivered` - order.delivered
              * `order.host_replaced` - order.host_replaced
              * `order.ended` - order.ended
              * `order.cancelled` - order.cancelled
              * `payment.signalled` - payment.signalled
              * `payment.confirmed` - payment.confirmed
              * `refund.due` - refund.due
              * `refund.recorded` - refund.recorded
              * `hold.expired` - hold.expired
              * `hold.lost` - hold.lost
              * `hold.released` - hold.released
              * `extension.requested` - extension.requested
              * `extension.granted` - extension.granted
              * `extension.payment_confirmed` - extension.payment_confirmed
              * `manifest.written` - manifest.written
              * `run.started` - run.started
              * `run.ended` - run.ended
              * `check.reviewed` - check.reviewed
              * `gap.accepted` - gap.accepted
              * `run.accepted` - run.accepted
              * `run.rejected` - run.rejected
              * `run.adopted` - run.adopted
              * `run.declined` - run.declined
              * `acceptance.stale` - acceptance.stale
              * `acceptance.restored` - acceptance.restored
              * `rollback.requested` - rollback.requested
              * `rollback.declined` - rollback.declined
              * `reference.rolled_back` - reference.rolled_back
              * `fault.found` - fault.found
              * `output.not_kept` - output.not_kept
              * `question.asked` - question.asked
              * `question.answered` - question.answered
              * `launch.handed_over` - launch.handed_over
              * `retrieval.ended` - retrieval.ended
              * `retrieval.confirmed` - retrieval.confirmed
              * `retrieval.reopened` - retrieval.reopened
              * `unit.added` - unit.added
              * `unit.delivered` - unit.delivered
              * `unit.returned` - unit.returned
              * `unit.retired` - unit.retired
              * `unit.brought_back` - unit.brought_back
              * `gpu.quarantined` - gpu.quarantined
              * `gpu.released` - gpu.released
              * `inspection.ended` - inspection.ended
              * `inspection.waiting` - inspection.waiting
              * `report.issued` - report.issued
              * `reclaim.opened` - reclaim.opened
              * `reclaim.closed` - reclaim.closed
              * `host.added` - host.added
              * `host.unreachable` - host.unreachable
              * `host.reachable` - host.reachable
              * `host.key_accepted` - host.key_accepted
              * `host.retired` - host.retired
              * `host.brought_back` - host.brought_back
            x-spec-enum-id: d0dd4b6ec863eef7
          description: Empty for all.
          maxItems: 100
        active:
          type: boolean
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - id
      - name
      - url
    ProviderWebhookRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        url:
          type: string
          minLength: 1
          maxLength: 2000
        events:
          type: array
          items:
            enum:
            - order.placed
            - order.delivered
            - order.host_replaced
            - order.ended
            - order.cancelled
            - payment.signalled
            - payment.confirmed
            - refund.due
            - refund.recorded
            - hold.expired
            - hold.lost
            - hold.released
            - extension.requested
            - extension.granted
            - extension.payment_confirmed
            - manifest.written
            - run.started
            - run.ended
            - check.reviewed
            - gap.accepted
            - run.accepted
            - run.rejected
            - run.adopted
            - run.declined
            - acceptance.stale
            - acceptance.restored
            - rollback.requested
            - rollback.declined
            - reference.rolled_back
            - fault.found
            - output.not_kept
            - question.asked
            - question.answered
            - launch.handed_over
            - retrieval.ended
            - retrieval.confirmed
            - retrieval.reopened
            - unit.added
            - unit.delivered
            - unit.returned
            - unit.retired
            - unit.brought_back
            - gpu.quarantined
            - gpu.released
            - inspection.ended
            - inspection.waiting
            - report.issued
            - reclaim.opened
            - reclaim.closed
            - host.added
            - host.unreachable
            - host.reachable
            - host.key_accepted
            - host.retired
            - host.brought_back
            type: string
            description: |-
              * `order.placed` - order.placed
              * `order.delivered` - order.delivered
              * `order.host_replaced` - order.host_replaced
              * `order.ended` - order.ended
              * `order.cancelled` - order.cancelled
              * `payment.signalled` - payment.signalled
              * `payment.confirmed` - payment.confirmed
              * `refund.due` - refund.due
              * `refund.recorded` - refund.recorded
              * `hold.expired` - hold.expired
              * `hold.lost` - hold.lost
              * `hold.released` - hold.released
              * `extension.requested` - extension.requested
              * `extension.granted` - extension.granted
              * `extension.payment_confirmed` - extension.payment_confirmed
              * `manifest.written` - manifest.written
              * `run.started` - run.started
              * `run.ended` - run.ended
              * `check.reviewed` - check.reviewed
              * `gap.accepted` - gap.accepted
              * `run.accepted` - run.accepted
              * `run.rejected` - run.rejected
              * `run.adopted` - run.adopted
              * `run.declined` - run.declined
              * `acceptance.stale` - acceptance.stale
              * `acceptance.restored` - acceptance.restored
              * `rollback.requested` - rollback.requested
              * `rollback.declined` - rollback.declined
              * `reference.rolled_back` - reference.rolled_back
              * `fault.found` - fault.found
              * `output.not_kept` - output.not_kept
              * `question.asked` - question.asked
              * `question.answered` - question.answered
              * `launch.handed_over` - launch.handed_over
              * `retrieval.ended` - retrieval.ended
              * `retrieval.confirmed` - retrieval.confirmed
              * `retrieval.reopened` - retrieval.reopened
              * `unit.added` - unit.added
              * `unit.delivered` - unit.delivered
              * `unit.returned` - unit.returned
              * `unit.retired` - unit.retired
              * `unit.brought_back` - unit.brought_back
              * `gpu.quarantined` - gpu.quarantined
              * `gpu.released` - gpu.released
              * `inspection.ended` - inspection.ended
              * `inspection.waiting` - inspection.waiting
              * `report.issued` - report.issued
              * `reclaim.opened` - reclaim.opened
              * `reclaim.closed` - reclaim.closed
              * `host.added` - host.added
              * `host.unreachable` - host.unreachable
              * `host.reachable` - host.reachable
              * `host.key_accepted` - host.key_accepted
              * `host.retired` - host.retired
              * `host.brought_back` - host.brought_back
            x-spec-enum-id: d0dd4b6ec863eef7
          description: Empty for all.
          maxItems: 100
        active:
          type: boolean
      required:
      - name
      - url
    ProviderWebhookWithSecret:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 100
        url:
          type: string
          maxLength: 2000
        events:
          type: array
          items:
            enum:
            - order.placed
            - order.delivered
            - order.host_replaced
            - order.ended
            - order.cancelled
            - payment.signalled
            - payment.confirmed
            - refund.due
            - refund.recorded
            - hold.expired
            - hold.lost
            - hold.released
            - extension.requested
            - extension.granted
            - extension.payment_confirmed
            - manifest.written
            - run.started
            - run.ended
            - check.reviewed
            - gap.accepted
            - run.accepted
            - run.rejected
            - run.adopted
            - run.declined
            - acceptance.stale
            - acceptance.restored
            - rollback.requested
            - rollback.declined
            - reference.rolled_back
            - fault.found
            - output.not_kept
            - question.asked
            - question.answered
            - launch.handed_over
            - retrieval.ended
            - retrieval.confirmed
            - retrieval.reopened
            - unit.added
            - unit.delivered
            - unit.returned
            - unit.retired
            - unit.brought_back
            - gpu.quarantined
            - gpu.released
            - inspection.ended
            - inspection.waiting
            - report.issued
            - reclaim.opened
            - reclaim.closed
            - host.added
            - host.unreachable
            - host.reachable
            - host.key_accepted
            - host.retired
            - host.brought_back
            type: string
            description: |-
              * `order.placed` - order.placed
              * `order.delivered` - order.delivered
              * `order.host_replaced` - order.host_replaced
              * `order.ended` - order.ended
              * `order.cancelled` - order.cancelled
              * `payment.signalled` - payment.signalled
              * `payment.confirmed` - payment.confirmed
              * `refund.due` - refund.due
              * `refund.recorded` - refund.recorded
              * `hold.expired` - hold.expired
              * `hold.lost` - hold.lost
              * `hold.released` - hold.released
              * `extension.requested` - extension.requested
              * `extension.granted` - extension.granted
              * `extension.payment_confirmed` - extension.payment_confirmed
              * `manifest.written` - manifest.written
              * `run.started` - run.started
              * `run.ended` - run.ended
              * `check.reviewed` - check.reviewed
              * `gap.accepted` - gap.accepted
              * `run.accepted` - run.accepted
              * `run.rejected` - run.rejected
              * `run.adopted` - run.adopted
              * `run.declined` - run.declined
              * `acceptance.stale` - acceptance.stale
              * `acceptance.restored` - acceptance.restored
              * `rollback.requested` - rollback.requested
              * `rollback.declined` - rollback.declined
              * `reference.rolled_back` - reference.rolled_back
              * `fault.found` - fault.found
              * `output.not_kept` - output.not_kept
              * `question.asked` - question.asked
              * `question.answered` - question.answered
              * `launch.handed_over` - launch.handed_over
              * `retrieval.ended` - retrieval.ended
              * `retrieval.confirmed` - retrieval.confirmed
              * `retrieval.reopened` - retrieval.reopened
              * `unit.added` - unit.added
              * `unit.delivered` - unit.delivered
              * `unit.returned` - unit.returned
              * `unit.retired` - unit.retired
              * `unit.brought_back` - unit.brought_back
              * `gpu.quarantined` - gpu.quarantined
              * `gpu.released` - gpu.released
              * `inspection.ended` - inspection.ended
              * `inspection.waiting` - inspection.waiting
              * `report.issued` - report.issued
              * `reclaim.opened` - reclaim.opened
              * `reclaim.closed` - reclaim.closed
              * `host.added` - host.added
              * `host.unreachable` - host.unreachable
              * `host.reachable` - host.reachable
              * `host.key_accepted` - host.key_accepted
              * `host.retired` - host.retired
              * `host.brought_back` - host.brought_back
            x-spec-enum-id: d0dd4b6ec863eef7
          description: Empty for all.
          maxItems: 100
        active:
          type: boolean
        created_at:
          type: string
          format: date-time
          readOnly: true
        secret:
          type: string
          readOnly: true
          nullable: true
          description: Shown once. Null in a replay.
      required:
      - created_at
      - id
      - name
      - secret
      - url
    ProvisioningRule:
      type: object
      properties:
        script:
          description: A saved script's name, `unix-user` or `container`.
          oneOf:
          - type: string
            maxLength: 50
            pattern: ^[-a-zA-Z0-9_]+$
          - type: string
            maxLength: 0
        prepare_once_paid:
          type: boolean
          default: false
        grace_hours:
          type: integer
          maximum: 720
          minimum: 0
          default: 48
        burn_seconds:
          type: integer
          maximum: 86400
          minimum: 1
          nullable: true
        variables:
          type: object
          additionalProperties:
            type: string
            maxLength: 4000
      required:
      - script
    ProvisioningRuleRequest:
      type: object
      properties:
        script:
          description: A saved script's name, `unix-user` or `container`.
          oneOf:
          - type: string
            maxLength: 50
            pattern: ^[-a-zA-Z0-9_]+$
          - type: string
            maxLength: 0
        prepare_once_paid:
          type: boolean
          default: false
        grace_hours:
          type: integer
          maximum: 720
          minimum: 0
          default: 48
        burn_seconds:
          type: integer
          maximum: 86400
          minimum: 1
          nullable: true
        variables:
          type: object
          additionalProperties:
            type: string
            maxLength: 4000
      required:
      - script
    Question:
      type: object
      properties:
        id:
          type: string
          format: uuid
        run:
          type: string
          format: uuid
          nullable: true
        check:
          type: string
        subject:
          type: string
        expected:
          type: string
        observed:
          type: string
        text:
          type: string
        asked_by:
          type: string
        created_at:
          type: string
          format: date-time
        answer:
          allOf:
          - $ref: '#/components/schemas/Answer'
          nullable: true
      required:
      - answer
      - asked_by
      - check
      - created_at
      - expected
      - id
      - observed
      - run
      - subject
      - text
    ReasonRequest:
      type: object
      properties:
        reason:
          type: string
          minLength: 1
          maxLength: 4000
      required:
      - reason
    ReassignRequest:
      type: object
      properties:
        reason:
          type: string
          minLength: 1
          maxLength: 4000
        owner:
          type: string
          format: email
          minLength: 1
      required:
      - owner
      - reason
    Receipt:
      type: object
      properties:
        destination:
          type: string
        given_by:
          type: string
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - destination
      - given_by
    Reclaim:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        order:
          type: string
        unit:
          type: string
          format: uuid
        unit_name:
          type: string
        host:
          type: string
          format: uuid
        step:
          type: string
          description: 'What is next: `revoke`, `wipe`, `inspect` or `decide`. Empty
            once closed.'
        next_step:
          type: string
          description: The same as a sentence.
        created_at:
          type: string
          format: date-time
          readOnly: true
        revoked_at:
          type: string
          format: date-time
          nullable: true
        revoked_by:
          allOf:
          - $ref: '#/components/schemas/Person'
          nullable: true
        revocation_note:
          type: string
        wiped_at:
          type: string
          format: date-time
          nullable: true
        wiped_by:
          allOf:
          - $ref: '#/components/schemas/Person'
          nullable: true
        wipe_note:
          type: string
        gpus:
          type: array
          items:
            $ref: '#/components/schemas/ReclaimedGpu'
        continued_by:
          type: string
          nullable: true
        kept_for:
          type: string
          nullable: true
          description: A renewal that holds this machine. Do not wipe it.
        closed_at:
          type: string
          format: date-time
          nullable: true
      required:
      - continued_by
      - created_at
      - gpus
      - host
      - id
      - kept_for
      - next_step
      - order
      - revoked_by
      - step
      - unit
      - unit_name
      - wiped_by
    ReclaimedGpu:
      type: object
      properties:
        gpu:
          $ref: '#/components/schemas/Gpu'
        result:
          type: string
          description: '`pending`, `passed`, `failed`, `undecided`, `cleared` or `kept`.'
        reason:
          type: string
        report:
          type: string
          description: The report behind the result, or empty.
        cleared_by:
          allOf:
          - $ref: '#/components/schemas/Person'
          nullable: true
        clearing_reason:
          type: string
        released_at:
          type: string
          format: date-time
          nullable: true
      required:
      - cleared_by
      - gpu
      - report
      - result
    Refund:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        order:
          type: string
        extension:
          type: string
          format: uuid
          nullable: true
          description: Null for the order itself.
        invoice:
          type: string
          format: uuid
          nullable: true
        price:
          type: string
          format: decimal
          pattern: ^-?\d{0,10}(?:\.\d{0,8})?$
        currency:
          type: string
          maxLength: 4
        cause:
          type: string
        state:
          type: string
          description: One of `due`, `refunded`, `not_owed`.
        transaction:
          type: string
          maxLength: 200
        note:
          type: string
        created_at:
          type: string
          format: date-time
          readOnly: true
        recorded_by:
          allOf:
          - $ref: '#/components/schemas/Person'
          nullable: true
        recorded_at:
          type: string
          format: date-time
          nullable: true
      required:
      - cause
      - created_at
      - currency
      - extension
      - id
      - invoice
      - order
      - price
      - recorded_by
      - state
    RefundRecordRequest:
      type: object
      properties:
        transaction:
          type: string
          description: Its id on the chain or at the bank.
          maxLength: 200
        owed:
          type: boolean
          default: true
          description: False closes it with no money sent, and needs a `note`.
        note:
          type: string
          maxLength: 4000
    RefusedUnit:
      type: object
      properties:
        unit:
          type: string
          format: uuid
        code:
          type: string
        detail:
          type: string
      required:
      - code
      - detail
      - unit
    ReplacementRequest:
      type: object
      properties:
        host:
          type: string
          format: uuid
        gpus:
          type: array
          items:
            type: string
            format: uuid
          description: Unless given, those that the order already has.
        server:
          type: string
          format: uuid
          description: Of several, the one to replace.
        reason:
          type: string
          minLength: 1
          maxLength: 4000
        quarantine:
          type: boolean
          default: false
          description: Quarantine the GPUs that the order leaves.
      required:
      - host
      - reason
    Report:
      type: object
      properties:
        reference:
          type: string
        item:
          type: string
        verdict:
          enum:
          - passed
          - needs_review
          - not_checked
          - failed
          type: string
          description: |-
            * `passed` - Passed
            * `needs_review` - Needs review
            * `not_checked` - Not checked
            * `failed` - Failed
          x-spec-enum-id: c495ed3dbbf3129a
        summary:
          type: string
        simulated:
          type: boolean
        sha256:
          type: string
          description: Of the file report.json.
        issued_at:
          type: string
          format: date-time
        superseded_by:
          type: string
          nullable: true
        url:
          type: string
          readOnly: true
          description: The report's page.
        document:
          type: object
          additionalProperties: {}
        files:
          type: object
          additionalProperties:
            type: string
          readOnly: true
          description: The path of each file on this portal, by name.
      required:
      - document
      - files
      - issued_at
      - item
      - reference
      - sha256
      - simulated
      - summary
      - superseded_by
      - url
      - verdict
    ReportSummary:
      type: object
      properties:
        reference:
          type: string
        item:
          type: string
        verdict:
          enum:
          - passed
          - needs_review
          - not_checked
          - failed
          type: string
          description: |-
            * `passed` - Passed
            * `needs_review` - Needs review
            * `not_checked` - Not checked
            * `failed` - Failed
          x-spec-enum-id: c495ed3dbbf3129a
        summary:
          type: string
        simulated:
          type: boolean
        sha256:
          type: string
          description: Of the file report.json.
        issued_at:
          type: string
          format: date-time
        superseded_by:
          type: string
          nullable: true
        url:
          type: string
          readOnly: true
          description: The report's page.
      required:
      - issued_at
      - item
      - reference
      - sha256
      - simulated
      - summary
      - superseded_by
      - url
      - verdict
    RequestedRollback:
      type: object
      properties:
        id:
          type: string
          format: uuid
        from_version:
          type: integer
        reason:
          type: string
        requested_by:
          type: string
        created_at:
          type: string
          format: date-time
        declined:
          type: string
          nullable: true
          description: The reason, once declined.
      required:
      - created_at
      - declined
      - from_version
      - id
      - reason
      - requested_by
    RetirementRequest:
      type: object
      properties:
        reason:
          type: string
          maxLength: 4000
    Retrieval:
      type: object
      properties:
        id:
          type: string
          format: uuid
        state:
          enum:
          - queued
          - running
          - finished
          - cancelled
          - interrupted
          type: string
          description: |-
            * `queued` - Queued
            * `running` - Running
            * `finished` - Finished
            * `cancelled` - Cancelled
            * `interrupted` - Interrupted
          x-spec-enum-id: 9d93f16196088f0c
        reason:
          type: string
          description: Why it was cancelled or interrupted.
        trouble:
          type: string
          description: Why the host cannot be reached just now.
        cancel_requested_at:
          type: string
          format: date-time
          nullable: true
        started_by:
          type: string
          nullable: true
        created_at:
          type: string
          format: date-time
        ended_at:
          type: string
          format: date-time
          nullable: true
        method:
          enum:
          - export
          - download
          - recheck
          type: string
          description: |-
            * `export` - Export
            * `download` - Download
            * `recheck` - Recheck
          x-spec-enum-id: e81e3c60fc1ecf43
        receipt:
          allOf:
          - $ref: '#/components/schemas/Receipt'
          nullable: true
          description: It settles a verdict of `needs_review`.
        folder:
          type: string
        verdict:
          enum:
          - passed
          - needs_review
          - not_checked
          - failed
          - null
          type: string
          description: |-
            * `passed` - Passed
            * `needs_review` - Needs review
            * `not_checked` - Not checked
            * `failed` - Failed
          x-spec-enum-id: c495ed3dbbf3129a
          nullable: true
        checks:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
      required:
      - cancel_requested_at
      - checks
      - created_at
      - ended_at
      - folder
      - id
      - method
      - reason
      - receipt
      - started_by
      - state
      - trouble
      - verdict
    ReviewRequest:
      type: object
      properties:
        reason:
          type: string
          minLength: 1
          maxLength: 4000
        verdict:
          enum:
          - passed
          - failed
          type: string
          description: |-
            * `passed` - passed
            * `failed` - failed
          x-spec-enum-id: 8944f966f5d0ce94
      required:
      - reason
      - verdict
    RevocationRequest:
      type: object
      properties:
        note:
          type: string
          maxLength: 4000
    RollbackRequest:
      type: object
      properties:
        reason:
          type: string
          minLength: 1
          maxLength: 4000
        from_switch:
          type: string
          format: uuid
          nullable: true
          description: Refuse if another is current.
        from_version:
          type: integer
          nullable: true
          description: Refuse if it is another.
      required:
      - reason
    Run:
      type: object
      properties:
        id:
          type: string
          format: uuid
        state:
          enum:
          - queued
          - running
          - finished
          - cancelled
          - interrupted
          type: string
          description: |-
            * `queued` - Queued
            * `running` - Running
            * `finished` - Finished
            * `cancelled` - Cancelled
            * `interrupted` - Interrupted
          x-spec-enum-id: 9d93f16196088f0c
        reason:
          type: string
          description: Why it was cancelled or interrupted.
        trouble:
          type: string
          description: Why the host cannot be reached just now.
        cancel_requested_at:
          type: string
          format: date-time
          nullable: true
        started_by:
          type: string
          nullable: true
        created_at:
          type: string
          format: date-time
        ended_at:
          type: string
          format: date-time
          nullable: true
        number:
          type: integer
        manifest:
          type: string
          format: uuid
        version:
          type: integer
        manifest_sha256:
          type: string
        diagnostic:
          type: boolean
        trial:
          type: boolean
        verdict:
          enum:
          - passed
          - needs_review
          - not_checked
          - failed
          - null
          type: string
          description: |-
            * `passed` - Passed
            * `needs_review` - Needs review
            * `not_checked` - Not checked
            * `failed` - Failed
          x-spec-enum-id: c495ed3dbbf3129a
          nullable: true
        order:
          type: string
        environment:
          type: string
        simulated:
          type: boolean
        reference_run:
          type: string
          format: uuid
          nullable: true
        jobs_ahead:
          type: integer
          readOnly: true
          description: How many jobs a queued run waits for on its host.
        steps:
          type: array
          items:
            $ref: '#/components/schemas/Step'
        rollback_check:
          allOf:
          - $ref: '#/components/schemas/Step'
          nullable: true
        loosened:
          type: array
          items:
            $ref: '#/components/schemas/Check'
          description: Each needs its owner's review.
        acceptance:
          enum:
          - undecided
          - accepted
          - rejected
          type: string
          description: |-
            * `undecided` - undecided
            * `accepted` - accepted
            * `rejected` - rejected
          x-spec-enum-id: 5743be79e26ebb73
        stale:
          type: string
          description: Why it no longer speaks for the host, or empty.
        refusal:
          allOf:
          - $ref: '#/components/schemas/RunRefusal'
          nullable: true
          description: Why it cannot be accepted; or, between acceptance and adoption,
            why it no longer could be.
        can_be_baseline:
          type: boolean
          description: Nothing is open but values that had no reference yet.
        drift:
          type: array
          items:
            $ref: '#/components/schemas/Difference'
          nullable: true
        decisions:
          type: array
          items:
            $ref: '#/components/schemas/Decision'
        adoption:
          allOf:
          - $ref: '#/components/schemas/Switch'
          nullable: true
        turns:
          type: array
          items:
            $ref: '#/components/schemas/Turn'
          description: What is open on it. Lists leave it out.
      required:
      - acceptance
      - adoption
      - can_be_baseline
      - cancel_requested_at
      - created_at
      - decisions
      - diagnostic
      - drift
      - ended_at
      - environment
      - id
      - jobs_ahead
      - loosened
      - manifest
      - manifest_sha256
      - number
      - order
      - reason
      - reference_run
      - refusal
      - rollback_check
      - simulated
      - stale
      - started_by
      - state
      - steps
      - trial
      - trouble
      - verdict
      - version
    RunRefusal:
      type: object
      properties:
        code:
          type: string
        detail:
          type: string
      required:
      - code
      - detail
    RunSummary:
      type: object
      properties:
        id:
          type: string
          format: uuid
        state:
          enum:
          - queued
          - running
          - finished
          - cancelled
          - interrupted
          type: string
          description: |-
            * `queued` - Queued
            * `running` - Running
            * `finished` - Finished
            * `cancelled` - Cancelled
            * `interrupted` - Interrupted
          x-spec-enum-id: 9d93f16196088f0c
        reason:
          type: string
          description: Why it was cancelled or interrupted.
        trouble:
          type: string
          description: Why the host cannot be reached just now.
        cancel_requested_at:
          type: string
          format: date-time
          nullable: true
        started_by:
          type: string
          nullable: true
        created_at:
          type: string
          format: date-time
        ended_at:
          type: string
          format: date-time
          nullable: true
        number:
          type: integer
        manifest:
          type: string
          format: uuid
        version:
          type: integer
        manifest_sha256:
          type: string
        diagnostic:
          type: boolean
        trial:
          type: boolean
        verdict:
          enum:
          - passed
          - needs_review
          - not_checked
          - failed
          - null
          type: string
          description: |-
            * `passed` - Passed
            * `needs_review` - Needs review
            * `not_checked` - Not checked
            * `failed` - Failed
          x-spec-enum-id: c495ed3dbbf3129a
          nullable: true
        standing:
          type: string
          readOnly: true
          description: Its state, verdict or latest decision, in one word.
      required:
      - cancel_requested_at
      - created_at
      - diagnostic
      - ended_at
      - id
      - manifest
      - manifest_sha256
      - number
      - reason
      - standing
      - started_by
      - state
      - trial
      - trouble
      - verdict
      - version
    SampleFile:
      type: object
      properties:
        source:
          type: string
      required:
      - source
    Script:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 50
          pattern: ^[-a-zA-Z0-9_]+$
        version:
          type: integer
          readOnly: true
        prepare:
          type: string
          maxLength: 64000
        revoke:
          type: string
          default: ''
          maxLength: 64000
        wipe:
          type: string
          maxLength: 64000
        timeout_seconds:
          type: integer
          maximum: 21600
          minimum: 1
          default: 1800
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - id
      - name
      - prepare
      - version
      - wipe
    ScriptRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 50
          pattern: ^[-a-zA-Z0-9_]+$
        prepare:
          type: string
          minLength: 1
          maxLength: 64000
        revoke:
          type: string
          default: ''
          maxLength: 64000
        wipe:
          type: string
          minLength: 1
          maxLength: 64000
        timeout_seconds:
          type: integer
          maximum: 21600
          minimum: 1
          default: 1800
      required:
      - name
      - prepare
      - wipe
    SentInvitation:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        email:
          type: string
          format: email
          maxLength: 254
        role:
          enum:
          - admin
          - member
          - viewer
          type: string
          description: |-
            * `admin` - Admin
            * `member` - Member
            * `viewer` - Viewer
          x-spec-enum-id: cccf3cb44a707a16
        state:
          type: string
          readOnly: true
          description: '`open`, `accepted`, `revoked` or `expired`.'
        emailed:
          type: boolean
          readOnly: true
          nullable: true
          description: Whether a mail server took it. Null if not known, as in the
            answer to a call with an `Idempotency-Key`.
        invited_by:
          allOf:
          - $ref: '#/components/schemas/Person'
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        expires_at:
          type: string
          format: date-time
          readOnly: true
        link:
          type: string
          nullable: true
          description: Shown once; null in a replay.
      required:
      - created_at
      - email
      - emailed
      - expires_at
      - id
      - invited_by
      - role
      - state
    SerialLabel:
      type: object
      properties:
        part:
          type: string
          maxLength: 100
        serial:
          type: string
          description: Empty when the label is missing.
          maxLength: 100
      required:
      - part
      - serial
    SerialLabelRequest:
      type: object
      properties:
        part:
          type: string
          minLength: 1
          maxLength: 100
        serial:
          type: string
          description: Empty when the label is missing.
          maxLength: 100
      required:
      - part
      - serial
    Server:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          description: A lone server has its unit's.
          maxLength: 100
        host:
          type: string
          format: uuid
          nullable: true
        serial:
          type: string
          maxLength: 100
        labels:
          type: array
          items:
            $ref: '#/components/schemas/SerialLabel'
          maxItems: 20
        gpus:
          type: array
          items:
            $ref: '#/components/schemas/UnitGpu'
          readOnly: true
      required:
      - gpus
      - id
      - name
    ServerLoginRequest:
      type: object
      properties:
        server:
          type: string
          format: uuid
        host:
          type: string
          format: uuid
      required:
      - host
      - server
    ShareLink:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        label:
          type: string
          maxLength: 100
        url:
          type: string
          nullable: true
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        revoked_at:
          type: string
          format: date-time
          nullable: true
      required:
      - created_at
      - id
      - url
    Signature:
      type: object
      properties:
        keyid:
          type: string
        sig:
          type: string
      required:
      - keyid
      - sig
    SignedRecord:
      type: object
      properties:
        payloadType:
          type: string
        payload:
          type: string
          description: An in-toto statement, in base64.
        signatures:
          type: array
          items:
            $ref: '#/components/schemas/Signature'
      required:
      - payload
      - payloadType
      - signatures
    SigningKey:
      type: object
      properties:
        key_id:
          type: string
          description: As `keyid` in a record's signatures.
        number:
          type: integer
        public_key_pem:
          type: string
        current:
          type: boolean
          description: Whether new records are signed with it.
        created_at:
          type: string
          format: date-time
        retired_at:
          type: string
          format: date-time
          nullable: true
      required:
      - created_at
      - current
      - key_id
      - number
      - public_key_pem
      - retired_at
    Speed:
      type: object
      properties:
        gpu:
          type: integer
        key:
          type: string
        value:
          type: number
          format: double
        reported:
          type: number
          format: double
          nullable: true
          description: In the pinned report, under the same test.
        change:
          type: number
          format: double
          nullable: true
          description: -0.1 is a tenth slower.
      required:
      - change
      - gpu
      - key
      - reported
      - value
    SshKey:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        fingerprint:
          type: string
          maxLength: 60
        comment:
          type: string
          maxLength: 100
        line:
          type: string
          description: Its line in authorized_keys.
        added_by:
          $ref: '#/components/schemas/Person'
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - added_by
      - created_at
      - fingerprint
      - id
      - line
    Staff:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        email:
          type: string
          format: email
          readOnly: true
        name:
          type: string
          readOnly: true
        staff_roles:
          type: array
          items:
            enum:
            - billing
            - operations
            - approver
            type: string
            description: |-
              * `billing` - Billing
              * `operations` - Operations
              * `approver` - Approver
            x-spec-enum-id: c57297bb792c7a7a
          maxItems: 3
      required:
      - email
      - id
      - name
      - staff_roles
    StaffRequest:
      type: object
      properties:
        staff_roles:
          type: array
          items:
            enum:
            - billing
            - operations
            - approver
            type: string
            description: |-
              * `billing` - Billing
              * `operations` - Operations
              * `approver` - Approver
            x-spec-enum-id: c57297bb792c7a7a
          maxItems: 3
      required:
      - staff_roles
    StartedLiveInspections:
      type: object
      properties:
        started:
          type: array
          items:
            $ref: '#/components/schemas/LiveInspection'
        refused:
          type: array
          items:
            $ref: '#/components/schemas/RefusedUnit'
      required:
      - refused
      - started
    StatedLimit:
      type: object
      properties:
        check:
          type: string
          maxLength: 100
        reason:
          type: string
          maxLength: 500
      required:
      - check
      - reason
    StatedLimitRequest:
      type: object
      properties:
        check:
          type: string
          minLength: 1
          maxLength: 100
        reason:
          type: string
          minLength: 1
          maxLength: 500
      required:
      - check
      - reason
    Step:
      type: object
      properties:
        name:
          type: string
        verdict:
          enum:
          - passed
          - needs_review
          - not_checked
          - failed
          - null
          type: string
          description: |-
            * `passed` - Passed
            * `needs_review` - Needs review
            * `not_checked` - Not checked
            * `failed` - Failed
          x-spec-enum-id: c495ed3dbbf3129a
          nullable: true
        decision:
          type: string
          description: What to do about a failed step; otherwise empty.
        checks:
          type: array
          items:
            $ref: '#/components/schemas/Check'
      required:
      - checks
      - decision
      - name
      - verdict
    Survey:
      type: object
      properties:
        id:
          type: string
          format: uuid
        state:
          enum:
          - queued
          - running
          - finished
          - cancelled
          - interrupted
          type: string
          description: |-
            * `queued` - Queued
            * `running` - Running
            * `finished` - Finished
            * `cancelled` - Cancelled
            * `interrupted` - Interrupted
          x-spec-enum-id: 9d93f16196088f0c
        reason:
          type: string
          description: Why it was cancelled or interrupted.
        trouble:
          type: string
          description: Why the host cannot be reached just now.
        cancel_requested_at:
          type: string
          format: date-time
          nullable: true
        started_by:
          type: string
          nullable: true
        created_at:
          type: string
          format: date-time
        ended_at:
          type: string
          format: date-time
          nullable: true
        against:
          type: string
          format: uuid
          nullable: true
          description: The run of a drift check.
        draft:
          type: string
          description: A manifest drafted from what is there.
        drifted:
          type: boolean
        differences:
          type: array
          items:
            $ref: '#/components/schemas/Difference'
        problem:
          type: string
          description: Why the host could not be surveyed whole, or empty.
      required:
      - against
      - cancel_requested_at
      - created_at
      - differences
      - draft
      - drifted
      - ended_at
      - id
      - problem
      - reason
      - started_by
      - state
      - trouble
    Switch:
      type: object
      properties:
        id:
          type: string
          format: uuid
        kind:
          enum:
          - adoption
          - rollback
          type: string
          description: |-
            * `adoption` - Adoption
            * `rollback` - Rollback
          x-spec-enum-id: 926a11f7973c6a54
        version:
          type: integer
          description: The reference from this switch on.
        manifest:
          type: string
          format: uuid
        manifest_sha256:
          type: string
        run:
          type: string
          format: uuid
        tasks:
          type: array
          items:
            type: string
        reason:
          type: string
        waive_rollback:
          type: string
        decided_by:
          type: string
        decided_at:
          type: string
          format: date-time
      required:
      - decided_at
      - decided_by
      - id
      - kind
      - manifest
      - manifest_sha256
      - reason
      - run
      - tasks
      - version
      - waive_rollback
    TaskReference:
      type: object
      properties:
        task:
          type: string
        environment:
          type: string
        at:
          type: string
          format: date-time
        reference_version:
          type: integer
          nullable: true
        switch:
          allOf:
          - $ref: '#/components/schemas/Switch'
          nullable: true
        stale:
          type: string
          description: Why that version's acceptance is stale by now, or empty.
        path:
          type: string
          nullable: true
          description: The reference's `workdir` on the host, in full.
      required:
      - at
      - environment
      - path
      - reference_version
      - stale
      - switch
      - task
    Team:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 150
        two_person_rule:
          type: boolean
          description: Whoever accepted a run may not also adopt it, and a shared
            gap needs two people.
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - id
      - name
    TeamKey:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        fingerprint:
          type: string
          maxLength: 60
        comment:
          type: string
          maxLength: 100
        line:
          type: string
          description: Its line in authorized_keys.
        added_by:
          $ref: '#/components/schemas/Person'
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - added_by
      - created_at
      - fingerprint
      - id
      - line
    TextRequest:
      type: object
      properties:
        text:
          type: string
          minLength: 1
          maxLength: 4000
      required:
      - text
    Token:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 100
        hint:
          type: string
          description: The secret's first characters.
          maxLength: 12
        read_only:
          type: boolean
        state:
          type: string
          description: '`active`, `revoked` or `expired`.'
        created_at:
          type: string
          format: date-time
          readOnly: true
        expires_at:
          type: string
          format: date-time
        last_used_at:
          type: string
          format: date-time
          nullable: true
      required:
      - created_at
      - expires_at
      - hint
      - id
      - name
      - state
    TransactionRequest:
      type: object
      properties:
        transaction:
          type: string
          description: Its id on the chain or at the bank.
          maxLength: 200
    Tunnel:
      type: object
      properties:
        login:
          type: string
        jump_login:
          type: string
        unit:
          type: string
          description: The systemd unit for the machine.
        unit_path:
          type: string
        known_hosts:
          type: string
        authorized_keys_line:
          type: string
          description: For `login` on the jump host.
        portal_authorized_keys_line:
          type: string
          description: For `jump_login` on the jump host.
        sshd_config:
          type: string
          description: For the end of the jump host's sshd_config.
      required:
      - authorized_keys_line
      - jump_login
      - known_hosts
      - login
      - portal_authorized_keys_line
      - sshd_config
      - unit
      - unit_path
    TunnelWithCommands:
      type: object
      properties:
        login:
          type: string
        jump_login:
          type: string
        unit:
          type: string
          description: The systemd unit for the machine.
        unit_path:
          type: string
        known_hosts:
          type: string
        authorized_keys_line:
          type: string
          description: For `login` on the jump host.
        portal_authorized_keys_line:
          type: string
          description: For `jump_login` on the jump host.
        sshd_config:
          type: string
          description: For the end of the jump host's sshd_config.
        install:
          type: string
          nullable: true
          description: Commands for root on the machine, with the private key. Null
            in a replay.
      required:
      - authorized_keys_line
      - install
      - jump_login
      - known_hosts
      - login
      - portal_authorized_keys_line
      - sshd_config
      - unit
      - unit_path
    Turn:
      type: object
      properties:
        kind:
          type: string
          description: As in the inbox, or `ssh_key`, `manifest` or `run` for a suggestion.
        text:
          type: string
        detail:
          type: string
        who:
          type: string
          description: Who may do it, in words.
        mine:
          type: boolean
          description: Whether you may do it now.
        blocked:
          type: string
          description: Why nobody can do it yet, or empty.
        url:
          type: string
          description: The page on which to act.
      required:
      - blocked
      - detail
      - kind
      - mine
      - text
      - url
      - who
    Unit:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 100
        offer:
          type: string
          format: uuid
        kind:
          enum:
          - server
          - node
          - rack
          type: string
          description: |-
            * `server` - Server
            * `node` - Node
            * `rack` - Rack
          x-spec-enum-id: 5a931d3e053a4afc
        manufacturer:
          type: string
          maxLength: 100
        model:
          type: string
          maxLength: 100
        serial:
          type: string
          maxLength: 100
        host:
          type: string
          format: uuid
          nullable: true
          description: Of its first server.
        smaller_offers:
          type: array
          items:
            type: string
            format: uuid
        gpus:
          type: array
          items:
            $ref: '#/components/schemas/UnitGpu'
          readOnly: true
        gpu_states:
          type: object
          additionalProperties:
            type: integer
          readOnly: true
          description: How many of its GPUs are in each state.
        report_verdict:
          type: string
          nullable: true
          readOnly: true
          description: Of its current report. Null if it has none.
        simulated:
          type: boolean
          readOnly: true
        retired_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - gpu_states
      - gpus
      - id
      - name
      - offer
      - report_verdict
      - retired_at
      - simulated
    UnitGpu:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        index:
          type: integer
          maximum: 999
          minimum: 0
        uuid:
          type: string
          maxLength: 80
        serial:
          type: string
          maxLength: 80
        server:
          type: string
          format: uuid
          description: Needed in a unit of several servers.
        number:
          type: integer
          readOnly: true
          description: In its server. `index` counts through the unit.
        order:
          type: string
          nullable: true
          readOnly: true
          description: The reference of the order that has it.
        state:
          type: string
          description: '`available`, `reserved`, `rented`, `reclaiming`, `quarantined`
            or `retired`.'
        quarantine_reason:
          type: string
      required:
      - id
      - index
      - number
      - order
      - quarantine_reason
      - state
    UnitGpuRequest:
      type: object
      properties:
        index:
          type: integer
          maximum: 999
          minimum: 0
        uuid:
          type: string
          maxLength: 80
        serial:
          type: string
          maxLength: 80
        server:
          type: string
          format: uuid
          description: Needed in a unit of several servers.
        state:
          type: string
          minLength: 1
          description: '`available`, `reserved`, `rented`, `reclaiming`, `quarantined`
            or `retired`.'
        quarantine_reason:
          type: string
          minLength: 1
      required:
      - index
      - quarantine_reason
      - state
    VisualCondition:
      type: object
      description: A misspelt field would otherwise be dropped in silence, and with
        it a defect.
      properties:
        chassis:
          $ref: '#/components/schemas/PartCondition'
        connectors:
          $ref: '#/components/schemas/PartCondition'
        fans:
          $ref: '#/components/schemas/PartCondition'
        labels:
          $ref: '#/components/schemas/PartCondition'
        damage:
          $ref: '#/components/schemas/PartCondition'
    VisualConditionRequest:
      type: object
      description: A misspelt field would otherwise be dropped in silence, and with
        it a defect.
      properties:
        chassis:
          $ref: '#/components/schemas/PartConditionRequest'
        connectors:
          $ref: '#/components/schemas/PartConditionRequest'
        fans:
          $ref: '#/components/schemas/PartConditionRequest'
        labels:
          $ref: '#/components/schemas/PartConditionRequest'
        damage:
          $ref: '#/components/schemas/PartConditionRequest'
    Webhook:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        team:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 100
        url:
          type: string
          maxLength: 2000
        events:
          type: array
          items:
            enum:
            - order.placed
            - order.delivered
            - order.host_replaced
            - order.ended
            - order.cancelled
            - payment.signalled
            - payment.confirmed
            - refund.due
            - refund.recorded
            - hold.expired
            - hold.lost
            - hold.released
            - extension.requested
            - extension.granted
            - extension.payment_confirmed
            - manifest.written
            - run.started
            - run.ended
            - check.reviewed
            - gap.accepted
            - run.accepted
            - run.rejected
            - run.adopted
            - run.declined
            - acceptance.stale
            - acceptance.restored
            - rollback.requested
            - rollback.declined
            - reference.rolled_back
            - fault.found
            - output.not_kept
            - question.asked
            - question.answered
            - launch.handed_over
            - retrieval.ended
            - retrieval.confirmed
            - retrieval.reopened
            type: string
            description: |-
              * `order.placed` - order.placed
              * `order.delivered` - order.delivered
              * `order.host_replaced` - order.host_replaced
              * `order.ended` - order.ended
              * `order.cancelled` - order.cancelled
              * `payment.signalled` - payment.signalled
              * `payment.confirmed` - payment.confirmed
              * `refund.due` - refund.due
              * `refund.recorded` - refund.recorded
              * `hold.expired` - hold.expired
              * `hold.lost` - hold.lost
              * `hold.released` - hold.released
              * `extension.requested` - extension.requested
              * `extension.granted` - extension.granted
              * `extension.payment_confirmed` - extension.payment_confirmed
              * `manifest.written` - manifest.written
              * `run.started` - run.started
              * `run.ended` - run.ended
              * `check.reviewed` - check.reviewed
              * `gap.accepted` - gap.accepted
              * `run.accepted` - run.accepted
              * `run.rejected` - run.rejected
              * `run.adopted` - run.adopted
              * `run.declined` - run.declined
              * `acceptance.stale` - acceptance.stale
              * `acceptance.restored` - acceptance.restored
              * `rollback.requested` - rollback.requested
              * `rollback.declined` - rollback.declined
              * `reference.rolled_back` - reference.rolled_back
              * `fault.found` - fault.found
              * `output.not_kept` - output.not_kept
              * `question.asked` - question.asked
              * `question.answered` - question.answered
              * `launch.handed_over` - launch.handed_over
              * `retrieval.ended` - retrieval.ended
              * `retrieval.confirmed` - retrieval.confirmed
              * `retrieval.reopened` - retrieval.reopened
            x-spec-enum-id: 99ae96445d0ba4c2
          description: Empty for all.
          maxItems: 100
        active:
          type: boolean
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - id
      - name
      - team
      - url
    WebhookAttempt:
      type: object
      properties:
        created_at:
          type: string
          format: date-time
          readOnly: true
        status:
          type: integer
          nullable: true
          description: Null when there was no answer.
        error:
          type: string
        response:
          type: string
        milliseconds:
          type: integer
      required:
      - created_at
      - milliseconds
      - status
    WebhookMessage:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        type:
          type: string
          maxLength: 60
        state:
          enum:
          - pending
          - delivered
          - failed
          type: string
          description: |-
            * `pending` - Pending
            * `delivered` - Delivered
            * `failed` - Failed
          x-spec-enum-id: 99733768b07b9048
        created_at:
          type: string
          format: date-time
          readOnly: true
        next_attempt_at:
          type: string
          format: date-time
          nullable: true
          readOnly: true
        payload:
          type: object
          additionalProperties: {}
          readOnly: true
        attempts:
          type: array
          items:
            $ref: '#/components/schemas/WebhookAttempt'
          description: Newest first.
      required:
      - attempts
      - created_at
      - id
      - next_attempt_at
      - payload
      - type
    WebhookRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        url:
          type: string
          minLength: 1
          maxLength: 2000
        events:
          type: array
          items:
            enum:
            - order.placed
            - order.delivered
            - order.host_replaced
            - order.ended
            - order.cancelled
            - payment.signalled
            - payment.confirmed
            - refund.due
            - refund.recorded
            - hold.expired
            - hold.lost
            - hold.released
            - extension.requested
            - extension.granted
            - extension.payment_confirmed
            - manifest.written
            - run.started
            - run.ended
            - check.reviewed
            - gap.accepted
            - run.accepted
            - run.rejected
            - run.adopted
            - run.declined
            - acceptance.stale
            - acceptance.restored
            - rollback.requested
            - rollback.declined
            - reference.rolled_back
            - fault.found
            - output.not_kept
            - question.asked
            - question.answered
            - launch.handed_over
            - retrieval.ended
            - retrieval.confirmed
            - retrieval.reopened
            type: string
            description: |-
              * `order.placed` - order.placed
              * `order.delivered` - order.delivered
              * `order.host_replaced` - order.host_replaced
              * `order.ended` - order.ended
              * `order.cancelled` - order.cancelled
              * `payment.signalled` - payment.signalled
              * `payment.confirmed` - payment.confirmed
              * `refund.due` - refund.due
              * `refund.recorded` - refund.recorded
              * `hold.expired` - hold.expired
              * `hold.lost` - hold.lost
              * `hold.released` - hold.released
              * `extension.requested` - extension.requested
              * `extension.granted` - extension.granted
              * `extension.payment_confirmed` - extension.payment_confirmed
              * `manifest.written` - manifest.written
              * `run.started` - run.started
              * `run.ended` - run.ended
              * `check.reviewed` - check.reviewed
              * `gap.accepted` - gap.accepted
              * `run.accepted` - run.accepted
              * `run.rejected` - run.rejected
              * `run.adopted` - run.adopted
              * `run.declined` - run.declined
              * `acceptance.stale` - acceptance.stale
              * `acceptance.restored` - acceptance.restored
              * `rollback.requested` - rollback.requested
              * `rollback.declined` - rollback.declined
              * `reference.rolled_back` - reference.rolled_back
              * `fault.found` - fault.found
              * `output.not_kept` - output.not_kept
              * `question.asked` - question.asked
              * `question.answered` - question.answered
              * `launch.handed_over` - launch.handed_over
              * `retrieval.ended` - retrieval.ended
              * `retrieval.confirmed` - retrieval.confirmed
              * `retrieval.reopened` - retrieval.reopened
            x-spec-enum-id: 99ae96445d0ba4c2
          description: Empty for all.
          maxItems: 100
        active:
          type: boolean
      required:
      - name
      - url
    WebhookWithSecret:
      type: object
      properties:
        id:
          type: string
          format: uuid
          readOnly: true
        team:
          type: string
          format: uuid
          readOnly: true
        name:
          type: string
          maxLength: 100
        url:
          type: string
          maxLength: 2000
        events:
          type: array
          items:
            enum:
            - order.placed
            - order.delivered
            - order.host_replaced
            - order.ended
            - order.cancelled
            - payment.signalled
            - payment.confirmed
            - refund.due
            - refund.recorded
            - hold.expired
            - hold.lost
            - hold.released
            - extension.requested
            - extension.granted
            - extension.payment_confirmed
            - manifest.written
            - run.started
            - run.ended
            - check.reviewed
            - gap.accepted
            - run.accepted
            - run.rejected
            - run.adopted
            - run.declined
            - acceptance.stale
            - acceptance.restored
            - rollback.requested
            - rollback.declined
            - reference.rolled_back
            - fault.found
            - output.not_kept
            - question.asked
            - question.answered
            - launch.handed_over
            - retrieval.ended
            - retrieval.confirmed
            - retrieval.reopened
            type: string
            description: |-
              * `order.placed` - order.placed
              * `order.delivered` - order.delivered
              * `order.host_replaced` - order.host_replaced
              * `order.ended` - order.ended
              * `order.cancelled` - order.cancelled
              * `payment.signalled` - payment.signalled
              * `payment.confirmed` - payment.confirmed
              * `refund.due` - refund.due
              * `refund.recorded` - refund.recorded
              * `hold.expired` - hold.expired
              * `hold.lost` - hold.lost
              * `hold.released` - hold.released
              * `extension.requested` - extension.requested
              * `extension.granted` - extension.granted
              * `extension.payment_confirmed` - extension.payment_confirmed
              * `manifest.written` - manifest.written
              * `run.started` - run.started
              * `run.ended` - run.ended
              * `check.reviewed` - check.reviewed
              * `gap.accepted` - gap.accepted
              * `run.accepted` - run.accepted
              * `run.rejected` - run.rejected
              * `run.adopted` - run.adopted
              * `run.declined` - run.declined
              * `acceptance.stale` - acceptance.stale
              * `acceptance.restored` - acceptance.restored
              * `rollback.requested` - rollback.requested
              * `rollback.declined` - rollback.declined
              * `reference.rolled_back` - reference.rolled_back
              * `fault.found` - fault.found
              * `output.not_kept` - output.not_kept
              * `question.asked` - question.asked
              * `question.answered` - question.answered
              * `launch.handed_over` - launch.handed_over
              * `retrieval.ended` - retrieval.ended
              * `retrieval.confirmed` - retrieval.confirmed
              * `retrieval.reopened` - retrieval.reopened
            x-spec-enum-id: 99ae96445d0ba4c2
          description: Empty for all.
          maxItems: 100
        active:
          type: boolean
        created_at:
          type: string
          format: date-time
          readOnly: true
        secret:
          type: string
          readOnly: true
          nullable: true
          description: Shown once. Null in a replay.
      required:
      - created_at
      - id
      - name
      - secret
      - team
      - url
    WipeRequest:
      type: object
      properties:
        note:
          type: string
          minLength: 1
          description: How it was wiped.
          maxLength: 4000
      required:
      - note
  securitySchemes:
    cookieAuth:
      type: apiKey
      in: cookie
      name: sessionid
    token:
      type: http
      scheme: bearer
  responses:
    BadInput:
      description: The input cannot be understood.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    NotAuthenticated:
      description: The token is missing, unknown, expired or revoked.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Forbidden:
      description: The caller lacks the role.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    NotFound:
      description: There is no such object, or it is another team's.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Refused:
      description: The rules do not allow this just now.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    TooLarge:
      description: The request is past a limit.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    UnsupportedMediaType:
      description: The body has a media type that this call does not take.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Throttled:
      description: The caller is past the rate limit. `Retry-After` gives the seconds
        to wait.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Unavailable:
      description: The portal cannot reach its database just now.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    DiskFull:
      description: The portal's disk is full. Send it again later, with the same `Idempotency-Key`.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
